package remote

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// downloadTimeout is for one file or one chart.
const downloadTimeout = 5 * time.Minute

// newClient does without http.DefaultTransport, which a build under --reference takes over.
func newClient() *http.Client {
	const connectTimeout = 30 * time.Second
	return &http.Client{Timeout: downloadTimeout, Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: connectTimeout,
	}}
}

func getFile(ctx context.Context, client *http.Client, s source) (download, error) {
	data, err := get(ctx, client, s.url)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	switch {
	case errors.Is(err, tree.ErrTooLarge):
		return download{}, finding.New("cannot read %s: %v", s, err).Then("name a smaller file")
	case err != nil:
		return download{}, s.failure("template-gen", err.Error())
	}
	return download{pinAt(sha256Of(data), whyURLFloats(PublicURL(s.url))), data}, nil
}

func get(ctx context.Context, client *http.Client, location string) ([]byte, error) {
	parsed, err := url.ParseRequestURI(location) // as in kustomize, a # is a part of the path
	if err != nil {
		return nil, errors.New("this is not a valid URL") // the cause may quote a password
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, parsed.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode < 200 || response.StatusCode > 299 {
		return nil, errors.New("the server answered " + response.Status)
	}
	return tree.ReadAll(response.Body)
}

// whyURLFloats goes by the words in a URL, since a server does not say whether a file will change.
func whyURLFloats(location string) string {
	const (
		branch = `refs/heads/[^/&]+|main|master|HEAD|latest|stable|develop|trunk|nightly|release-v?\d+\.\d+`
		moving = `(?:/|[?&]ref=)(` + branch + `)(?:[/&]|$)`
		fixed  = `[/=@](v?\d+\.\d+(\.\d+)?([-+][\w.]+)?|[0-9a-f]{40})([/&]|$)`
	)
	parsed, err := url.Parse(location)
	if err != nil {
		return ""
	}
	match := regexp.MustCompile(moving).FindStringSubmatch(parsed.RequestURI())
	if match == nil || regexp.MustCompile(fixed).MatchString(parsed.RequestURI()) {
		return ""
	}
	return "it follows " + match[1]
}
