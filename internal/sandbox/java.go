package sandbox

import (
	"encoding/xml"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/mirrors"
)

// javaOptions are for the JVMs of Maven and Gradle, which ignore the proxy variables.
// JAVA_TOOL_OPTIONS would reach every JVM, but makes each print a line that breaks tests of output.
type javaOptions struct{ maven, gradle []string }

// proxyProperties hold no | and no *, since the tools' start scripts have a shell read them.
func proxyProperties(proxy *url.URL, direct []string) []string {
	options := []string{"-Daether.connector.http.useSystemProperties=true"} // for Maven 3.9 with settings of its own
	for _, scheme := range []string{"http", "https"} {
		options = append(options, "-D"+scheme+".proxyHost="+proxy.Hostname(), "-D"+scheme+".proxyPort="+proxy.Port())
	}
	if len(direct) == 0 {
		options = append(options, "-Dhttp.nonProxyHosts=") // by default it is loopback
	}
	return options
}

// javaHosts leaves out ranges and IPv6, which Java's patterns cannot hold.
func javaHosts(hosts []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return strings.ContainsAny(host, ":/") }), "|")
}

// java leads Maven and Gradle to the daemon's proxy. Its password goes only into files, since any user can read a command line.
func (c *clientSettings) java(f *fronts, proxy *url.URL, direct []string) javaOptions {
	store := c.file("authorities.p12", f.authority.javaStore)
	shared := append(proxyProperties(proxy, direct), "-Djavax.net.ssl.trustStore="+store, "-Djavax.net.ssl.trustStoreType=PKCS12")
	// Maven looks for its settings in the account's home, whatever HOME says.
	c.file(".m2/settings.xml", mavenSettingsFor(f, proxy, direct))
	options := javaOptions{maven: append(slices.Clone(shared), "-Duser.home="+c.dir), gradle: shared}
	if password, set := proxy.User.Password(); set {
		login := []byte("-Djdk.http.auth.tunneling.disabledSchemes=\n")
		for _, scheme := range []string{"http", "https"} {
			login = fmt.Appendf(login, "-D%s.proxyUser=%s\n-D%[1]s.proxyPassword=%[3]s\n", scheme, proxyUser, password)
		}
		options.gradle = append(options.gradle, "@"+c.file("gradle-options", login))
	}
	return options
}

type (
	mavenSettings struct {
		XMLName xml.Name      `xml:"settings"`
		Proxies []mavenProxy  `xml:"proxies>proxy"`
		Mirrors []mavenMirror `xml:"mirrors>mirror"`
	}
	mavenProxy struct {
		ID       string `xml:"id"`
		Protocol string `xml:"protocol"`
		Host     string `xml:"host"`
		Port     string `xml:"port"`
		User     string `xml:"username,omitempty"`
		Password string `xml:"password,omitempty"`
		Direct   string `xml:"nonProxyHosts,omitempty"`
	}
	mavenMirror struct {
		ID  string `xml:"id"`
		Of  string `xml:"mirrorOf"`
		URL string `xml:"url"`
	}
)

func mavenSettingsFor(f *fronts, proxy *url.URL, direct []string) []byte {
	var settings mavenSettings
	password, _ := proxy.User.Password()
	for _, scheme := range []string{"http", "https"} {
		settings.Proxies = append(settings.Proxies, mavenProxy{
			ID: "factory-" + scheme, Protocol: scheme, Host: proxy.Hostname(), Port: proxy.Port(),
			User: proxy.User.Username(), Password: password, Direct: javaHosts(direct),
		})
	}
	if m, set := f.mirror(mirrors.Maven); set && !m.KeepPublic {
		settings.Mirrors = []mavenMirror{{ID: "factory", Of: "external:*", URL: m.URL.String()}}
	}
	text, _ := xml.Marshal(settings) // strings always encode
	return text
}
