package scale_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/work"
)

// enterpriseHost is a name for loopback which, unlike localhost itself, clients send through a proxy.
const enterpriseHost = "github.localhost"

func TestAnEnterpriseServerBehindAProxyWithAPrivateCA(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	var tunnels sync.Map // by the address from which the proxy dialled
	forward := httputil.NewSingleHostReverseProxy(rig.Must(url.Parse(w.GitHub.URL)))
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if _, tunnelled := tunnels.Load(r.RemoteAddr); !tunnelled {
			t.Errorf("%s %s went around the proxy", r.Method, r.URL.Path)
		}
		_ = http.NewResponseController(rw).EnableFullDuplex() // git answers while it still reads
		forward.ServeHTTP(rw, r)
	}))
	certificate, authority := privateCA(t)
	front.TLS, front.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate}}, log.New(io.Discard, "", 0)
	front.StartTLS()
	t.Cleanup(front.Close)
	host := strings.Replace(front.Listener.Addr().String(), "127.0.0.1", enterpriseHost, 1)

	proxy := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != host {
			http.Error(rw, "only the front is served", http.StatusForbidden)
			return
		}
		server := rig.Must(new(net.Dialer).DialContext(t.Context(), "tcp", front.Listener.Addr().String()))
		tunnels.Store(server.LocalAddr().String(), true)
		client, _, _ := http.NewResponseController(rw).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go pipe(server, client)
		pipe(client, server)
	}))
	t.Cleanup(proxy.Close)

	w.Config.GitHub.URL, w.Env["HTTPS_PROXY"] = "https://"+host, proxy.URL
	d := w.Serve()
	rig.Contains(t, "the notice without the CA", d.AwaitNotice("github_down").Message, "certificate")
	d.Kill()

	w.Env["SSL_CERT_FILE"] = authority
	d.Start()
	issue := w.Label("Greet the reader", "Say hello.")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
}

func pipe(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}

// privateCA returns a certificate for enterpriseHost, and the file of the authority that signed it.
func privateCA(t *testing.T) (tls.Certificate, string) {
	t.Helper()
	newKey := func() *ecdsa.PrivateKey { return rig.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }
	caKey, key, from, until := newKey(), newKey(), time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test CA"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: enterpriseHost}, DNSNames: []string{enterpriseHost}, NotBefore: from, NotAfter: until}
	root := rig.Must(x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey))
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root}), 0o600); err != nil {
		t.Fatal(err)
	}
	signed := rig.Must(x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey))
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, path
}
