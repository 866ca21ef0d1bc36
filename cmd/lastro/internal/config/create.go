package config

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lastro-ledger/lastro/schema"
)

//go:embed template.toml
var template string

// Create writes a commented lastro.toml with one source, and returns the
// environment variable from which its secret will be read. It never overwrites.
func Create(dataDir, source string, provider schema.Provider) (variable string, err error) {
	variable = strings.ToUpper(strings.ReplaceAll(source, "-", "_")) + "_SECRET"
	if !variableName.MatchString(variable) { // it starts with a digit
		variable = "LASTRO_" + variable
	}
	text := strings.NewReplacer("{source}", source, "{provider}", provider.Name(), "{variable}", variable,
		"{prefix}", provider.HeaderPrefix(), "{metrics}", DefaultMetricsAddress).Replace(template)

	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(dataDir, FileName)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s already exists and was left as it is: edit it to add a source, or name another folder with --data", path)
	}
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return variable, nil
}
