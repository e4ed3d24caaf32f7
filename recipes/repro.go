package recipes

import (
	"encoding/base64"
	"path"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/repro"
)

// LocalDonor is to a donor what [LocalBase] is to a base.
const LocalDonor = "gpuroot.invalid/donor"

// ReproDockerfile writes a reproduction as a Dockerfile. The donor may be nil. The parts that do not come from it come from the base.
func ReproDockerfile(base Base, donor *Base, plan *repro.Plan, fromDonor func(repro.Part) bool) (string, error) {
	header, err := base.howToBuild(".")
	if err != nil {
		return "", err
	}
	out, script := &lines{}, &lines{}
	script.add("set -e")
	made := map[string]bool{}
	for _, part := range plan.Parts {
		if dir := path.Dir(part.Path); !made[dir] {
			made[dir] = true
			script.add("mkdir -p %s", script.sh(dir))
		}
		if fromDonor(part) {
			part.From = "/.donor" + part.From
		}
		writePart(script, part)
	}
	out.add("# A reported layout, on %s. Build it with either of:\n# %s", comment(base.Name), strings.Join(header, "\n# "))
	mounts := "--mount=from=script,target=/.script"
	if donor != nil && donor.Reference != "" {
		mounts += " --mount=from=" + donor.Reference + ",target=/.donor"
	} else if donor != nil {
		out.add("# Supply %s in the same way, as the context %s.", comment(donor.Name), LocalDonor)
		mounts += " --mount=from=" + LocalDonor + ",target=/.donor"
	}
	// The script is a file, since it can be longer than a command line may be.
	out.add("FROM scratch AS script\nCOPY <<'%s' /lay-out\n%s%[1]s", heredocEnd("SCRIPT", script.String()), out.checked(script.String(), script.err))
	out.add("FROM %s\nUSER 0\nRUN %s sh /.script/lay-out", base.from(), mounts)
	out.env(plan.Env.Settings())
	return out.String(), out.err
}

func writePart(out *lines, part repro.Part) {
	name := out.sh(part.Path)
	switch text := string(part.Text); {
	case part.Kind == tree.Dir:
		out.add("mkdir -p %s", name)
		return
	case part.Kind == tree.Link:
		out.add("%s", out.sh("ln", "-s", "--", part.Target, part.Path))
		return
	case text == "" && part.Donor != nil:
		out.add("cp -p %s %s", out.sh(part.From), name)
		return
	case strings.HasSuffix(text, "\n") && oneLine(strings.NewReplacer("\n", "", "\t", "").Replace(text)) == nil:
		out.add("cat >%s <<'%s'\n%s%[2]s", name, heredocEnd("TEXT", text), text)
	default:
		out.add("echo %s | base64 -d >%s", base64.StdEncoding.EncodeToString(part.Text), name)
	}
	if part.Donor != nil {
		out.add("cat %s >>%s", out.sh(part.From), name)
	}
	if part.Mode != 0o644 {
		out.add("chmod %o %s", part.Mode.Perm(), name)
	}
}
