package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"software.sslmate.com/src/go-pkcs12"
)

// authority vouches for the daemon as the registries that it fronts. Only runs trust it, and
// its key is thrown away once it has signed the one certificate.
type authority struct {
	server *tls.Config
	// These hold it together with what the daemon trusts, since most tools read only one file.
	bundle, javaStore []byte
	// nodeExtras leaves out the system's, which would slow each start of Node.js.
	nodeExtras []byte
}

func newAuthority(hosts []string) (*authority, error) {
	root, server, err := issue(hosts)
	if err != nil {
		return nil, err
	}
	ours := &pem.Block{Type: "CERTIFICATE", Bytes: root}
	trusted := append(certificatesIn(append(certificatePaths(), systemBundle())...), ours)
	var entries []pkcs12.TrustStoreEntry
	for i, block := range trusted {
		entries = append(entries, pkcs12.TrustStoreEntry{Cert: &x509.Certificate{Raw: block.Bytes}, FriendlyName: strconv.Itoa(i)})
	}
	a := &authority{
		server: &tls.Config{Certificates: []tls.Certificate{server}},
		bundle: encodePEM(trusted), nodeExtras: encodePEM(append(certificatesIn(os.Getenv("NODE_EXTRA_CA_CERTS")), ours)),
	}
	a.javaStore, err = pkcs12.Passwordless.EncodeTrustStoreEntries(entries, "")
	return a, err
}

func issue(hosts []string) (root []byte, server tls.Certificate, err error) {
	rootKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, server, err
	}
	serverKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, server, err
	}
	from, until := time.Now().AddDate(0, 0, -1), time.Now().AddDate(10, 0, 0)
	signer := &x509.Certificate{
		Subject: pkix.Name{CommonName: "factory's sandbox"}, NotBefore: from, NotAfter: until, SubjectKeyId: []byte(rand.Text()[:20]),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "factory's proxy"}, NotBefore: from, NotAfter: until,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			leaf.IPAddresses = append(leaf.IPAddresses, ip)
		} else {
			leaf.DNSNames = append(leaf.DNSNames, host)
		}
	}
	if root, err = x509.CreateCertificate(rand.Reader, signer, signer, rootKey.Public(), rootKey); err != nil {
		return nil, server, err
	}
	signed, err := x509.CreateCertificate(rand.Reader, leaf, signer, serverKey.Public(), rootKey)
	return root, tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: serverKey}, err
}

// systemBundle is the file in which this system keeps its authorities, or empty.
func systemBundle() string {
	for _, path := range []string{
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if exists(path) {
			return path
		}
	}
	return ""
}

// certificatesIn returns each certificate once, and no key that a file may hold beside them.
func certificatesIn(paths ...string) (certificates []*pem.Block) {
	seen := map[string]bool{}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		rest, _ := os.ReadFile(path) // a directory stays in force through SSL_CERT_DIR
		for block, rest := pem.Decode(rest); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" && !seen[string(block.Bytes)] {
				seen[string(block.Bytes)], certificates = true, append(certificates, block)
			}
		}
	}
	return certificates
}

func encodePEM(blocks []*pem.Block) (text []byte) {
	for _, block := range blocks {
		text = append(text, pem.EncodeToMemory(block)...)
	}
	return text
}
