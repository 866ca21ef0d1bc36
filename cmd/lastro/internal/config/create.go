package config

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/lastro-ledger/lastro/schema"
)

//go:embed template.toml
var commentedFile string

// firstSource is what the template needs, to offer only the keys that apply to a provider.
type firstSource struct {
	Source, Provider, Variable, HeaderPrefix, Metrics string
	Webhooks, MutualTLS, API, APIKey, BaseURL         bool
}

// Create writes a commented lastro.toml with one source, and returns the
// environment variable from which its secret will be read. It never overwrites.
func Create(dataDir, source string, provider schema.Provider) (variable string, err error) {
	variable = strings.ToUpper(strings.ReplaceAll(source, "-", "_")) + "_SECRET"
	if !variableName.MatchString(variable) { // it starts with a digit
		variable = "LASTRO_" + variable
	}
	first := firstSource{Source: source, Provider: provider.Name(), Variable: variable, Metrics: DefaultMetricsAddress, Webhooks: schema.HasWebhooks(provider)}
	_, first.MutualTLS = provider.(schema.PixKeyReader)
	_, first.APIKey = provider.(schema.KeyTaker)
	if signer, signs := provider.(schema.Signer); signs {
		first.HeaderPrefix = signer.HeaderPrefix()
	}
	if puller, pulls := provider.(schema.Puller); pulls {
		first.API, first.BaseURL = true, puller.BaseURL() == ""
	}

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
	err = template.Must(template.New(FileName).Parse(commentedFile)).Execute(file, first)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return variable, nil
}
