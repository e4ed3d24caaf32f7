package recipes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// manager is a package manager.
type manager string

const (
	apt    manager = "apt"
	dnf    manager = "dnf"
	zypper manager = "zypper"
)

// distro is what a recipe needs to know of the base's distribution.
type distro struct {
	Manager  manager // "" where it has none that is known
	Name     string
	Codename string

	cmake, python version.Version // what its packages would install
	clangs        []int           // the upstream releases that it packages side by side
	llvmApt       bool            // LLVM publishes apt packages for it
}

// distros are keyed by os-release's ID and VERSION_ID. Enterprise Linux goes by "el" and its major version.
var distros = map[string]distro{
	"debian 11":    {cmake: version.Version{3, 18}, python: version.Version{3, 9}, clangs: []int{19}, llvmApt: true},
	"debian 12":    {cmake: version.Version{3, 25, 1}, python: version.Version{3, 11}, clangs: []int{19, 22}, llvmApt: true},
	"debian 13":    {cmake: version.Version{3, 31, 6}, python: version.Version{3, 13}, clangs: []int{17, 18, 19, 22}, llvmApt: true},
	"ubuntu 18.04": {cmake: version.Version{3, 10}, python: version.Version{3, 6}},
	"ubuntu 20.04": {cmake: version.Version{3, 16}, python: version.Version{3, 8}, clangs: []int{18}, llvmApt: true},
	"ubuntu 22.04": {cmake: version.Version{3, 22, 1}, python: version.Version{3, 10}, llvmApt: true},
	"ubuntu 24.04": {cmake: version.Version{3, 28, 3}, python: version.Version{3, 12}, clangs: []int{17, 18, 19, 20}, llvmApt: true},
	"ubuntu 26.04": {cmake: version.Version{4, 2}, python: version.Version{3, 13}, clangs: []int{21}, llvmApt: true},
	"el 8":         {cmake: version.Version{3, 26, 5}, python: version.Version{3, 6}},
	"el 9":         {cmake: version.Version{3, 26, 5}, python: version.Version{3, 9}},
	"el 10":        {cmake: version.Version{3, 30, 5}, python: version.Version{3, 12}},
	"suse 15":      {cmake: version.Version{3, 20, 4}, python: version.Version{3, 6}},
}

// distroOf reads os-release. An image's name says nothing reliable.
func distroOf(v view.View) distro {
	file := v.First("/etc/os-release", "/usr/lib/os-release")
	id, release := v.Setting(file, "ID"), v.Setting(file, "VERSION_ID")
	family := append(strings.Fields(v.Setting(file, "ID_LIKE")), id)
	is := func(ids ...string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(family, id) })
	}
	key, tool := id+" "+release, manager("")
	switch major := version.Find(release).Cut(1).String(); {
	case is("debian", "ubuntu"):
		tool = apt
	case is("rhel", "centos", "ol"):
		key, tool = "el "+major, dnf
	case is("fedora"):
		tool = dnf
	case is("suse", "sles", "opensuse"):
		key, tool = "suse "+major, zypper
	}
	d := distros[key]
	d.Manager, d.Name = tool, cmp.Or(strings.TrimSpace(id+" "+release), "an unknown distribution")
	if d.Codename = v.Setting(file, "VERSION_CODENAME"); !plainName.MatchString(d.Codename) {
		d.llvmApt = false
	}
	return d
}
