package audit

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// Keys is the folder that holds the ledger's signing key, DATA/keys.
type Keys string

func (k Keys) path() string { return filepath.Join(string(k), "checkpoint.key") }

// Public returns the public key for an auditor, and makes the pair on first use.
func (k Keys) Public() (string, error) {
	_, public, err := k.pair()
	return public, err
}

// Verifiers returns the folder's public key, or none if it has no key. It makes nothing.
func (k Keys) Verifiers() ([]note.Verifier, error) {
	_, public, err := k.read()
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	verifier, err := note.NewVerifier(public)
	return []note.Verifier{verifier}, err
}

// ReadPublicKey reads a public key, given as itself or as the name of a file that holds it.
func ReadPublicKey(keyOrPath string) (note.Verifier, error) {
	if verifier, err := note.NewVerifier(strings.TrimSpace(keyOrPath)); err == nil {
		return verifier, nil
	}
	if strings.Contains(keyOrPath, "PRIVATE+KEY+") {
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

func (k Keys) pair() (signer note.Signer, public string, err error) {
	if signer, public, err = k.read(); !errors.Is(err, os.ErrNotExist) {
		return signer, public, err
	}
	if err := k.generate(); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, "", fmt.Errorf("make the signing key: %w", err)
	}
	return k.read()
}

func (k Keys) read() (signer note.Signer, public string, err error) {
	text, err := os.ReadFile(k.path())
	if err != nil {
		return nil, "", err
	}
	private := strings.TrimSpace(string(text))
	if signer, err = note.NewSigner(private); err != nil {
		return nil, "", fmt.Errorf("%s does not hold a signing key; restore it from a backup", k.path())
	}
	// NewSigner has checked the form: PRIVATE+KEY+name+hash+base64 of an algorithm's byte and the seed.
	key, _ := base64.StdEncoding.DecodeString(strings.SplitN(private, "+", 5)[4])
	public, err = note.NewEd25519VerifierKey(signer.Name(), ed25519.NewKeyFromSeed(key[1:]).Public().(ed25519.PublicKey))
	return signer, public, err
}

// generate links a finished file into place, which fails if another process made the key first.
func (k Keys) generate() error {
	private, _, err := note.GenerateKey(rand.Reader, "lastro-"+schema.NewID())
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(k), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(string(k), ".checkpoint-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(private + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), k.path()); err != nil {
		return err
	}
	return disk.SyncFolder(string(k))
}
