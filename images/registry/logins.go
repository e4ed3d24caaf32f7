package registry

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/types"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// Logins finds a registry's login in Docker's and Podman's files and their helpers.
// It goes on to the next file when one has none, where go-containerregistry's keychain stops at the first that exists.
type Logins struct {
	files []string
}

// NewLogins looks where the environment says that those files are.
func NewLogins() *Logins {
	home, _ := os.UserHomeDir() // without one, the other places still count
	l := &Logins{}
	for _, place := range [][2]string{
		{os.Getenv("REGISTRY_AUTH_FILE"), ""},
		{cmp.Or(os.Getenv("DOCKER_CONFIG"), under(home, ".docker")), "config.json"},
		{os.Getenv("XDG_RUNTIME_DIR"), "containers/auth.json"},
		{cmp.Or(os.Getenv("XDG_CONFIG_HOME"), under(home, ".config")), "containers/auth.json"},
	} {
		if file := under(place[0], place[1]); file != "" {
			l.files = append(l.files, file)
		}
	}
	return l
}

func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

// For returns the login for a registry host, or an empty one.
func (l *Logins) For(host string) (types.AuthConfig, error) {
	login, _, err := l.find(host)
	return login, err
}

// Resolve implements [authn.Keychain].
func (l *Logins) Resolve(target authn.Resource) (authn.Authenticator, error) {
	login, file, err := l.find(target.String(), target.RegistryStr())
	if file == "" || err != nil {
		return authn.Anonymous, err
	}
	return authn.FromConfig(authn.AuthConfig{
		Username: login.Username, Password: login.Password, Auth: login.Auth,
		IdentityToken: login.IdentityToken, RegistryToken: login.RegistryToken,
	}), nil
}

func (l *Logins) find(keys ...string) (login types.AuthConfig, file string, err error) {
	if host := keys[len(keys)-1]; host == name.DefaultRegistry || host == "registry-1.docker.io" {
		keys = []string{authn.DefaultAuthKey, "docker.io"}
	}
	for _, file := range l.files {
		login, err := findIn(file, keys)
		if err != nil {
			return login, file, fmt.Errorf("reading logins from %s: %w", file, err)
		}
		if login.Username+login.Auth+login.IdentityToken+login.RegistryToken != "" {
			return login, file, nil
		}
	}
	return types.AuthConfig{}, "", nil
}

func findIn(file string, keys []string) (types.AuthConfig, error) {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return types.AuthConfig{}, nil
	} else if err != nil {
		return types.AuthConfig{}, err
	}
	defer f.Close()
	parsed, err := config.LoadFromReader(f)
	if err != nil {
		return types.AuthConfig{}, err
	}
	for _, key := range keys {
		login, err := parsed.GetAuthConfig(key)
		if login.ServerAddress = ""; err != nil || login != (types.AuthConfig{}) {
			return login, err
		}
	}
	return types.AuthConfig{}, nil
}

func (l *Logins) describe(host string) string {
	if _, file, _ := l.find(host); file != "" {
		return "the login came from " + file
	}
	return "no login was found in " + strings.Join(l.files, ", ")
}
