package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
)

// SecretRef is "env:NAME", "file:PATH" or the secret itself. However it is printed, no secret shows.
type SecretRef string

var (
	variableName  = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	shellVariable = regexp.MustCompile(`^\$(\{\w+\}|[A-Z_][A-Z0-9_]*)$`)
)

// Format prints a placeholder under every verb.
func (SecretRef) Format(state fmt.State, _ rune) { _, _ = io.WriteString(state, "(secret)") }

// resolve returns the secret, which is never blank and never ends in a line break.
func (s SecretRef) resolve(dir string) (string, error) {
	secret, origin := string(s), "it"
	scheme, name, found := strings.Cut(secret, ":")
	scheme, name = strings.ToLower(strings.TrimSpace(scheme)), strings.TrimSpace(name)
	switch {
	case found && scheme == "env":
		origin = "its environment variable"
		if variableName.MatchString(name) { // anything else may be the secret, written after "env:"
			origin = "the environment variable " + name
		}
		if secret, found = os.LookupEnv(name); !found {
			return "", fmt.Errorf("%s is not set", origin)
		}
	case found && scheme == "file":
		origin = "the file " + resolvePath(dir, name)
		text, err := readText(resolvePath(dir, name))
		if err != nil {
			return "", err
		}
		secret = string(text)
	case shellVariable.MatchString(secret): // taken as written, it would be a key that anyone could guess
		return "", errors.New(`a variable is written "env:NAME", not with a dollar sign`)
	}
	secret = strings.TrimRight(secret, "\r\n")
	if strings.TrimSpace(secret) == "" {
		return "", fmt.Errorf("%s is empty", origin)
	}
	return secret, nil
}
