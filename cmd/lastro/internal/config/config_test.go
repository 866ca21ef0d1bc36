package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

const loja = "[sources.loja]\nprovider = \"brazilpix\"\n"

// load takes lastro.toml's text, then the names and texts of other files in the data folder.
func load(t *testing.T, text string, files ...string) (*config.Config, error) {
	t.Helper()
	dir := t.TempDir()
	files = append(files, config.FileName, text)
	for i := 0; i < len(files); i += 2 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600))
	}
	return config.Load(dir)
}

func ids(secrets []schema.Secret) string { return fmt.Sprint(secrets) }

func idsOf(keys ...string) string {
	var secrets []schema.Secret
	for _, key := range keys {
		secrets = append(secrets, schema.NewSecret(key))
	}
	return ids(secrets)
}

func TestEverySettingHoweverTheFileWasSaved(t *testing.T) {
	t.Setenv("LOJA_SECRET", "from the environment\r")
	const text = loja + `secrets = ["env:LOJA_SECRET", "file:loja.key", "whsec_a:b"] # comentário
retired_secrets = ["env:LONG_GONE", "retired"]

[sources.conta-2]
provider = "PayZu"
secrets = ["x"]
environment = "sandbox"
header_prefix = "X-Other"
api = { base_url = "https://api.example.com/v1", client_id = "id", client_secret = "file:loja.key" }

[pull]
every = "15m"
[metrics]
listen = "off"
[account_codes]
"expenses:fees" = "4.1.2"
[spool]
max_mib = 2
`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
		c, err := load(t, saved, "loja.key", "\ufefffrom a file\r\n")
		require.NoError(t, err)
		settings, err := c.ReceiverSettings()
		require.NoError(t, err)
		require.Len(t, settings.Sources, 2)
		conta, loja := settings.Sources[0], settings.Sources[1]
		assert.Equal(t, idsOf("from the environment", "from a file", "whsec_a:b"), ids(loja.Secrets))
		assert.Equal(t, idsOf("from the environment", "from a file", "whsec_a:b", "retired"), ids(c.Sources["loja"].AvailableSecrets()))
		assert.Equal(t, []ledger.Environment{ledger.Production, ledger.Sandbox}, []ledger.Environment{loja.Environment, conta.Environment})
		assert.Equal(t, []string{"X-BrazilPix-", "X-Other-", "payzu"}, []string{loja.HeaderPrefix, conta.HeaderPrefix, conta.Provider.Name()})

		credentials, err := c.Sources["conta-2"].Credentials()
		require.NoError(t, err)
		assert.Equal(t, []string{"id", "from a file"}, []string{credentials.ClientID, credentials.ClientSecret})
		assert.Equal(t, 15*time.Minute, c.Pull.Every.Duration)
		assert.Equal(t, map[string]string{"expenses:fees": "4.1.2"}, c.AccountCodes)
		assert.EqualValues(t, 2<<20, c.Spool.Bytes())
		assert.NotContains(t, fmt.Sprintf("%v %+v %#v", c.Sources["loja"], c.Sources["loja"], c.Sources["loja"]), "whsec")
	}
}

func TestAnEmptyFileIsALedgerAndAMissingOneIsNot(t *testing.T) {
	c, err := load(t, "")
	require.NoError(t, err)
	assert.Nil(t, c.Log)
	_, err = c.Source("loja")
	assert.ErrorContains(t, err, "no sources yet")

	_, err = config.Load(t.TempDir())
	assert.ErrorContains(t, err, "lastro init")
}

func TestMistakesAreNamedAndNoSecretIs(t *testing.T) {
	const bank = "[sources.banco]\nprovider = \"pix-api\"\n"
	for text, want := range map[string]string{
		loja + `secret = ["whsec_HIDDEN"]`:                 "line 3: unknown key sources.loja.secret; the keys there are provider, secrets,",
		"\n[source.loja]\nsecrets = [\"HIDDEN\"]":          "line 2: unknown key source.loja; the keys there are sources,",
		loja + "[sources.loja.api]\nclientid = \"HIDDEN\"": "line 4: unknown key sources.loja.api.clientid",
		loja + `whsec_HIDDEN = 1`:                          "line 3: unknown key sources.loja.(not shown",
		loja + `q7HIDDEN93kf = 1`:                          "line 3: unknown key sources.loja.(not shown",
		loja + `secrets = "whsec_HIDDEN"`:                  "line 3: sources.loja.secrets must be a list",
		loja + `secrets = [987654321]`:                     "line 3: sources.loja.secrets must be a list",
		loja + `secrets = [987654321e999]`:                 "line 3",
		loja + `secrets = [whsec_HIDDEN]`:                  "line 3, column 12: not valid TOML",
		loja + `secrets = [“whsec_HIDDEN”]`:                "line 3, column 12: not valid TOML",
		loja + `secrets = ["whsec_HIDDEN]`:                 "not valid TOML",
		loja + `whsec_HIDDEN`:                              "not valid TOML",
		loja + "secrets = []\nsecrets = [\"HIDDEN\"]":      "line 4: ",
		loja + loja:                                                               "line 3: sources.loja is set twice",
		"[[sources]]\nprovider = \"payzu\"":                                       "line 1: sources must be a table",
		"[sources.loja]":                                                          "sources.loja needs a provider",
		"[sources.loja]\nprovider = \"pagzu\"":                                    `unknown provider "pagzu"`,
		"[sources.\"a:b\"]\nprovider = \"payzu\"":                                 `"a:b" cannot name a source`,
		"[sources.\"são paulo\"]\nprovider = \"payzu\"":                           "cannot name a source",
		loja + `environment = "prod"`:                                             "sources.loja.environment must be",
		loja + `header_prefix = "X Pague: "`:                                      "sources.loja.header_prefix must be",
		loja + `api = { client_id = "HIDDEN" }`:                                   "both client_id and client_secret",
		loja + api("http://api.example.com"):                                      "base_url must be an https://",
		loja + api("https://user:HIDDEN@api.example.com"):                         "base_url must be an https://",
		loja + `client_ca = "ca.pem"`:                                             "sources.loja.client_ca: brazilpix calls with no certificate",
		loja + `pix_only = true`:                                                  "pix_only is for a bank account",
		bank + `pix_keys = ["HIDDEN"]`:                                            "pix_keys needs client_ca",
		bank + `client_ca = "ca.pem"`:                                             "client_ca needs [tls], or a [proxy]",
		bank + `header_prefix = "X-"`:                                             "pix-api signs nothing",
		"[sources.a]\nprovider = \"asaas\"\napi = { client_secret = \"HIDDEN\" }": "asaas takes an api_key",
		"[sources.a]\nprovider = \"statement\"\napi = { api_key = \"HIDDEN\" }":   "has no API",
		"[proxy]\naddresses = [\"127.0.0.1\"]":                                    "needs both addresses and a certificate_header",
		"[proxy]\naddresses = [\"0.0.0.0/0\"]\ncertificate_header = \"X\"":        "is not the proxy's own address",
		"[tls]\ncertificate = \"a.pem\"":                                          "both certificate and key",
		"[pull]\nevery = \"daily\"":                                               "line 2: pull.every must be a duration",
		"[pull]\nevery = 15":                                                      "duration",
		"[pull]\nevery = \"1s\"":                                                  `pull.every must be "1m" or more`,
		"[spool]\nmax_mib = -1":                                                   "line 2: spool.max_mib must be a whole number",
		"[metrics]\nlisten = \"9464\"":                                            "metrics.listen must be an address",
		"[account_codes]\n\"income:receipts\" = 3":                                "line 2: account_codes.income:receipts must be text",
		"[tls]\ncertificate = \"a\"\nkey = \"-----BEGIN HIDDEN\"":                 "paths of files",
		"[log]": "[log] needs a url",
	} {
		_, err := load(t, text)
		if assert.ErrorContains(t, err, want, text) {
			assert.NotRegexp(t, "HIDDEN|987654321", strings.SplitN(err.Error(), config.FileName, 2)[1])
		}
	}
}

func api(base string) string {
	return fmt.Sprintf(`api = { base_url = %q, client_id = "a", client_secret = "HIDDEN" }`, base)
}

func TestUnusableSecretsStopOnlyWhatNeedsThem(t *testing.T) {
	t.Setenv("EMPTY", "")
	for secrets, want := range map[string]string{
		`[]`:                   "source loja has no secret",
		`[""]`:                 "secret 1: it is empty",
		`["HIDDEN", " "]`:      "secret 2: it is empty",
		`["env:EMPTY"]`:        "the environment variable EMPTY is empty",
		`["ENV: NEVER_SET"]`:   "the environment variable NEVER_SET is not set",
		`["env:whsec_HIDDEN"]`: "its environment variable is not set",
		`["${LOJA_SECRET}"]`:   `written "env:NAME"`,
		`["file:blank"]`:       "blank is empty",
		`["file:absent"]`:      "absent: no such file",
	} {
		c, err := load(t, loja+"secrets = "+secrets, "blank", "\n")
		require.NoError(t, err, secrets)
		_, err = c.ReceiverSettings()
		if assert.ErrorContains(t, err, want, secrets) {
			assert.NotContains(t, err.Error(), "HIDDEN")
		}
	}
}

func TestTheExternalLog(t *testing.T) {
	c, err := load(t, `[log]
url = "tls://a:4222,tls://b:4222"
user = "lastro"
password = "env:NATS_PASSWORD_FOR_TESTS"
ca_file = "ca.pem"
credentials_file = "/etc/lastro.creds"
replicas = 5
allow_unsynced = true`)
	require.NoError(t, err)
	_, err = c.ExternalLog()
	require.ErrorContains(t, err, "log.password: the environment variable NATS_PASSWORD_FOR_TESTS is not set")

	t.Setenv("NATS_PASSWORD_FOR_TESTS", "p")
	external, err := c.ExternalLog()
	require.NoError(t, err)
	assert.Equal(t, &eventlog.External{
		URL: "tls://a:4222,tls://b:4222", User: "lastro", Password: "p", CAFile: filepath.Join(c.Dir, "ca.pem"),
		CredentialsFile: "/etc/lastro.creds", Replicas: 5, AllowUnsynced: true,
	}, external)
}
