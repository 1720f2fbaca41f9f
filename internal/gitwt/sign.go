package gitwt

import (
	"context"
	"crypto/rand"
	"crypto/sha512"
	"encoding/pem"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/atelier-works/factory/internal/secret"
)

// sign stores a signed twin of a commit and returns its SHA. Signing in this
// process keeps the key off the disk, where ssh-keygen would want it.
func (m *Mirror) sign(ctx context.Context, sha string, key secret.Value) (string, error) {
	object, err := m.git(ctx, "cat-file", "commit", sha)
	if err != nil {
		return "", err
	}
	signature, err := sshSignature(object, key)
	if err != nil {
		return "", fmt.Errorf("sign the commit (the key must be an SSH private key without a passphrase): %w", err)
	}
	field := "gpgsig"
	if len(sha) == sha256Length {
		field = "gpgsig-sha256"
	}
	headers, message, _ := strings.Cut(string(object), "\n\n")
	signed := headers + "\n" + field + " " + strings.ReplaceAll(signature, "\n", "\n ") + "\n\n" + message
	return trimmed(m.run(ctx, command{args: []string{"hash-object", "-t", "commit", "-w", "--stdin"}, stdin: []byte(signed)}))
}

// sshSignature signs message in the format of OpenSSH's PROTOCOL.sshsig.
func sshSignature(message []byte, key secret.Value) (string, error) {
	const magic, namespace, hash = "SSHSIG", "git", "sha512"
	signer, err := ssh.ParsePrivateKey([]byte(key.Reveal()))
	if err != nil {
		return "", err
	}
	digest := sha512.Sum512(message)
	payload := append([]byte(magic), ssh.Marshal(struct {
		Namespace, Reserved, Hash string
		Digest                    []byte
	}{namespace, "", hash, digest[:]})...)

	var signature *ssh.Signature
	if rsa, ok := signer.(ssh.AlgorithmSigner); ok && signer.PublicKey().Type() == ssh.KeyAlgoRSA {
		signature, err = rsa.SignWithAlgorithm(rand.Reader, payload, ssh.KeyAlgoRSASHA512) // the default is SHA-1
	} else {
		signature, err = signer.Sign(rand.Reader, payload)
	}
	if err != nil {
		return "", err
	}
	blob := append([]byte(magic), ssh.Marshal(struct {
		Version                   uint32
		PublicKey                 []byte
		Namespace, Reserved, Hash string
		Signature                 []byte
	}{1, signer.PublicKey().Marshal(), namespace, "", hash, ssh.Marshal(signature)})...)
	return strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: blob}))), nil
}
