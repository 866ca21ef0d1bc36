package clustertest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"
)

// underAnOperator returns the configuration with its accounts as signed tokens, and the creds file of Lastro's user.
func underAnOperator(t testing.TB, config []byte) (signed []byte, credentialsFile string) {
	const report = "$SYS.REQ.SERVER.PING.JSZ"
	newKey := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		pair, err := create()
		require.NoError(t, err)
		public, err := pair.PublicKey()
		require.NoError(t, err)
		return pair, public
	}
	sign := func(claims jwt.Claims, key nkeys.KeyPair) string {
		token, err := claims.Encode(key)
		require.NoError(t, err)
		return token
	}
	operatorKey, operatorID := newKey(nkeys.CreateOperator)
	_, systemID := newKey(nkeys.CreateAccount)
	accountKey, accountID := newKey(nkeys.CreateAccount)
	userKey, userID := newKey(nkeys.CreateUser)

	system, account := jwt.NewAccountClaims(systemID), jwt.NewAccountClaims(accountID)
	system.Exports.Add(&jwt.Export{Subject: report, Type: jwt.Service, ResponseType: jwt.ResponseTypeStream})
	account.Imports.Add(&jwt.Import{Subject: report, Type: jwt.Service, Account: systemID})
	account.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit}

	seed, err := userKey.Seed()
	require.NoError(t, err)
	credentials, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), accountKey), seed)
	require.NoError(t, err)
	credentialsFile = filepath.Join(t.TempDir(), "lastro.creds")
	require.NoError(t, os.WriteFile(credentialsFile, credentials, 0o600))

	servers, _, found := bytes.Cut(config, []byte("system_account:"))
	require.True(t, found)
	return fmt.Appendf(bytes.Clone(servers), "operator: %q\nsystem_account: %q\nresolver: MEMORY\nresolver_preload: {%[2]s: %[3]q, %[4]s: %[5]q}\n",
		sign(jwt.NewOperatorClaims(operatorID), operatorKey), systemID, sign(system, operatorKey), accountID, sign(account, operatorKey)), credentialsFile
}
