package audit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"golang.org/x/mod/sumdb/note"

	"github.com/lastro-ledger/lastro/schema"
)

const (
	privateKeyFile = "checkpoint.key"
	publicKeyFile  = "checkpoint.pub"
	keyLockFile    = "checkpoint.lock"
)

// Keys is the folder that holds the ledger's signing key, DATA/keys.
type Keys string

func (k Keys) path(name string) string { return filepath.Join(string(k), name) }

// Public returns the public key for an auditor, and makes the pair on first use.
func (k Keys) Public(ctx context.Context) (string, error) {
	if _, err := k.signer(ctx); err != nil {
		return "", err
	}
	text, err := os.ReadFile(k.path(publicKeyFile))
	return strings.TrimSpace(string(text)), err
}

// Verifiers returns the folder's public key, or none if it has none. It makes nothing.
func (k Keys) Verifiers() ([]note.Verifier, error) {
	verifier, err := ReadPublicKey(k.path(publicKeyFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return []note.Verifier{verifier}, err
}

// ReadPublicKey reads a public key, given as itself or as the name of a file that holds it.
func ReadPublicKey(keyOrPath string) (note.Verifier, error) {
	if verifier, err := note.NewVerifier(strings.TrimSpace(keyOrPath)); err == nil {
		return verifier, nil
	}
	if strings.HasPrefix(keyOrPath, "PRIVATE+KEY+") {
		return nil, errors.New("that is the private key; `lastro checkpoint --public-key` prints the public one")
	}
	text, err := ReadNote(keyOrPath)
	if err != nil {
		return nil, fmt.Errorf("read the public key: %w", err)
	}
	verifier, err := note.NewVerifier(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("%s does not hold a public key as `lastro checkpoint --public-key` prints it", keyOrPath)
	}
	return verifier, nil
}

func (k Keys) signer(ctx context.Context) (note.Signer, error) {
	text, err := os.ReadFile(k.path(privateKeyFile))
	if errors.Is(err, os.ErrNotExist) {
		if err = k.generate(ctx); err == nil {
			text, err = os.ReadFile(k.path(privateKeyFile))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the signing key: %w", err)
	}
	signer, err := note.NewSigner(strings.TrimSpace(string(text)))
	if err != nil {
		return nil, fmt.Errorf("%s does not hold a signing key; restore it from a backup", k.path(privateKeyFile))
	}
	return signer, nil
}

// generate writes the private key last, so that whoever finds it finds its public key too.
func (k Keys) generate(ctx context.Context) error {
	if err := os.MkdirAll(string(k), 0o700); err != nil {
		return err
	}
	lock := flock.New(k.path(keyLockFile))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(k.path(privateKeyFile)); !errors.Is(err, os.ErrNotExist) {
		return err // someone else made it while we waited
	}
	private, public, err := note.GenerateKey(rand.Reader, "lastro-"+schema.NewID())
	if err != nil {
		return err
	}
	if err := k.write(publicKeyFile, public); err != nil {
		return err
	}
	return k.write(privateKeyFile, private)
}

func (k Keys) write(name, key string) error {
	return renameio.WriteFile(k.path(name), []byte(key+"\n"), 0o600, renameio.WithTempDir(string(k)))
}
