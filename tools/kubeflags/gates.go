package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	gateInMetrics = regexp.MustCompile(`(?m)^kubernetes_feature_enabled\{name="(\w+)".*\} ([01])$`)
	gateInHelp    = regexp.MustCompile(`(\w+)=true\|false \(\w+ - default=(true|false)\)`)
	unknownGate   = regexp.MustCompile(`unrecognized feature gate: (\w+)`)
	lockedGate    = regexp.MustCompile(`cannot set feature gate (\w+) to \w+, feature is locked to (true|false)`)
)

// registeredGates returns every gate with its default. --help leaves out those that are
// stable or deprecated, so this reads the metrics of a scheduler whose cluster is an empty server.
func registeredGates(p program) (map[string]bool, error) {
	noCluster := httptest.NewServer(http.NotFoundHandler())
	defer noCluster.Close()
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	process := p.command(ctx, "--master="+noCluster.URL, "--bind-address=127.0.0.1", "--secure-port="+port,
		"--leader-elect=false", "--authorization-always-allow-paths=/metrics")
	if err := process.Start(); err != nil {
		return nil, err
	}
	defer func() {
		stop()
		_ = process.Wait() // it was killed
	}()
	for ctx.Err() == nil {
		gates := map[string]bool{}
		for _, match := range gateInMetrics.FindAllStringSubmatch(metricsAt(port), -1) {
			gates[match[1]] = match[2] == "1"
		}
		if len(gates) > 0 {
			return gates, nil
		}
		time.Sleep(200 * time.Millisecond)
	}
	return nil, fmt.Errorf("%s did not serve its metrics", p.path())
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// metricsAt returns "" until the scheduler is up. Its certificate is one that it has just made for itself.
func metricsAt(port string) string {
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	client := http.Client{Timeout: 10 * time.Second, Transport: transport}
	response, err := client.Get("https://127.0.0.1:" + port + "/metrics")
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return ""
	}
	return string(body)
}

// lockedGates sets every gate against its default, and returns the values of those that the program will not change.
func (p program) lockedGates(defaults map[string]bool) (map[string]string, error) {
	flipped := map[string]bool{}
	for name, isOn := range defaults {
		flipped[name] = !isOn
	}
	// These two only change the defaults of the others.
	delete(flipped, "AllAlpha")
	delete(flipped, "AllBeta")
	return p.dropRefused(flipped, lockedGate)
}

// gates returns those of the scheduler's gates that this program accepts too, and those that its --help lists.
func (p program) gates(help string, registered map[string]bool, locked map[string]string) (facts []fact, err error) {
	gates := maps.Clone(registered)
	for _, match := range gateInHelp.FindAllStringSubmatch(help, -1) {
		gates[match[1]] = match[2] == "true"
	}
	_, err = p.dropRefused(gates, unknownGate)
	for name := range gates {
		facts = append(facts, fact{"gate", name, locked[name]})
	}
	return facts, err
}

// dropRefused takes gates out until the program accepts the rest, since it names only one fault at a time.
// It returns each of them with the last word that the complaint captures.
func (p program) dropRefused(gates map[string]bool, complaint *regexp.Regexp) (map[string]string, error) {
	dropped := map[string]string{}
	for {
		var settings []string
		for name, isOn := range gates {
			settings = append(settings, name+"="+strconv.FormatBool(isOn))
		}
		said := p.refusal("--feature-gates=" + strings.Join(settings, ","))
		if said == "" {
			return dropped, nil
		}
		match := complaint.FindStringSubmatch(said)
		if match == nil {
			return nil, fmt.Errorf("%s refuses its own feature gates: %s", p.path(), said)
		}
		delete(gates, match[1])
		dropped[match[1]] = match[len(match)-1]
	}
}
