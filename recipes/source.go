package recipes

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const upstreamRepository = "https://github.com/llvm/llvm-project.git"

// source is where LLVM's files come from. One of Dir, Git and Tarball is set.
type source struct {
	Dir      string
	Git, Ref string
	Tarball  string
	Checksum string
}

var (
	majorVersion = regexp.MustCompile(`set\(LLVM_VERSION_MAJOR (\d+)\)`)
	checksum     = regexp.MustCompile(`^sha256[=:]([0-9a-f]{64})$`)
	plainURL     = regexp.MustCompile(`^[\w./:@%+=~#?&-]+$`)
)

func (r *Recipe) chooseSource() (err error) {
	name := r.LLVM
	switch {
	case r.Source == "":
		r.source.Git = upstreamRepository
	case strings.Contains(r.Source, "://") || strings.HasPrefix(r.Source, "git@"):
		r.source, err = parseSourceURL(r.Source)
	default:
		r.source.Dir = r.Source
		name, err = r.releaseOfFolder()
	}
	if err != nil {
		return err
	}
	var note string
	if r.Release, note, err = releaseFor(name); note != "" {
		r.note("%s", note)
	}
	r.Prefix = fmt.Sprint("/opt/llvm-offload-", r.Release.Major)
	return err
}

func parseSourceURL(text string) (source, error) {
	address, fragment, _ := strings.Cut(text, "#")
	if parsed, err := url.Parse(address); err == nil && parsed.User != nil && parsed.Scheme != "ssh" {
		return source{}, refuse("the source URL holds a login, which the recipe would publish; pass --secret id=GIT_AUTH_TOKEN instead")
	}
	switch m := checksum.FindStringSubmatch(fragment); {
	case !plainURL.MatchString(text):
		return source{}, refuse("the source URL %q has characters that need percent-encoding", text)
	case m != nil:
		return source{Tarball: address, Checksum: m[1]}, nil
	case strings.HasSuffix(address, ".git") || strings.HasPrefix(address, "git"):
		return source{Git: address, Ref: fragment}, nil
	}
	return source{}, refuse("write a git source as URL.git#REF, and a tarball as URL#sha256=HEX")
}

// releaseOfFolder reads the version of a checkout, and holds it against the one that the user named.
func (r *Recipe) releaseOfFolder() (string, error) {
	if _, err := os.Stat(r.SourceDir()); err != nil {
		return "", err
	}
	for _, name := range []string{"cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt"} {
		text, _ := os.ReadFile(filepath.Join(r.SourceDir(), name)) // a release has one of the two
		if m := majorVersion.FindSubmatch(text); m != nil {
			if found := string(m[1]); r.LLVM == "" || r.LLVM == found || r.LLVM == mainRef {
				return found, nil
			}
			return "", refuse("%s holds LLVM %s, not %s; leave out --llvm or pass another --source", r.source.Dir, m[1], r.LLVM)
		}
	}
	return "", refuse("%s is not the top of an llvm-project checkout", r.source.Dir)
}

// SourceDir is the local folder that is the build's context, or "".
func (r *Recipe) SourceDir() string {
	if r.source.Dir == "" || filepath.IsAbs(r.source.Dir) {
		return r.source.Dir
	}
	return filepath.Join(r.RelativeTo, r.source.Dir)
}

// gitSource names the commit to fetch. By default it is the tag of the clang that the runtimes are built with.
func (r *Recipe) gitSource() string {
	ref := r.Release.Ref
	if exact := r.compiler.version; len(exact) == 3 && ref != mainRef && r.source.Git == upstreamRepository {
		ref = "llvmorg-" + exact.String()
	}
	return r.source.Git + "#" + cmp.Or(r.source.Ref, ref)
}

// sourceFolders are the parts of a checkout that the build reads. Only they are sent to the builder.
func (r *Recipe) sourceFolders() []string {
	folders := slices.Concat([]string{"cmake", "runtimes", "third-party"}, r.Release.Runtimes)
	if r.Release.Major >= 20 {
		folders = append(folders, "libc") // for its RPC headers
	}
	if r.Mode == Bootstrap {
		folders = append(folders, "llvm", "clang", "lld", "libunwind/include")
	} else {
		folders = append(folders, "llvm/cmake")
	}
	return slices.DeleteFunc(folders, func(folder string) bool {
		_, err := os.Stat(filepath.Join(r.SourceDir(), folder))
		return err != nil
	})
}

func (r *Recipe) major() string { return strconv.Itoa(r.Release.Major) }
