// Command management says whether a real management cluster takes an object.
//
// It starts etcd and kube-apiserver from PATH on loopback, installs the CRDs of the
// directories that are its arguments, and serves Cluster API's own webhooks. It then
// reads objects as JSON from stdin, and tries to create each without storing it. For
// each it prints a JSON string: the reason for the refusal, or "".
//
// For {"old": OBJECT, "new": OBJECT} it stores the one and applies the other over it. It then
// prints a JSON object with the refusal, and with the machines that Cluster API would replace.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// strict makes the server refuse unknown fields, as kubectl does.
const strict = client.FieldValidation("Strict")

func main() {
	clusterAPI := flag.String("cluster-api", "", "the directory of the module sigs.k8s.io/cluster-api")
	flag.Parse()
	if err := run(*clusterAPI, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(clusterAPI string, crdDirs []string) (err error) {
	ctrl.SetLogger(logr.Discard())
	etcd, noEtcd := exec.LookPath("etcd")
	apiServer, noAPIServer := exec.LookPath("kube-apiserver")
	scheme, noScheme := newScheme()
	if err := errors.Join(noEtcd, noAPIServer, noScheme); err != nil {
		return err
	}
	programs := envtest.ControlPlane{Etcd: &envtest.Etcd{Path: etcd}, APIServer: &envtest.APIServer{Path: apiServer}}
	crds := envtest.CRDInstallOptions{Paths: crdDirs, ErrorIfPathMissing: true, MaxTime: 3 * time.Minute}
	cluster := &envtest.Environment{
		Scheme:                   scheme,
		UseExistingCluster:       new(false),
		ControlPlane:             programs,
		ControlPlaneStartTimeout: 3 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
		CRDInstallOptions:        crds,
		WebhookInstallOptions:    envtest.WebhookInstallOptions{LocalServingHost: "127.0.0.1", MaxTime: time.Minute},
	}
	if err := addWebhookConfigurations(&cluster.WebhookInstallOptions, clusterAPI); err != nil {
		return err
	}
	config, err := cluster.Start()
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctrl.SetupSignalHandler())
	defer stop() // first, since the API server waits for its clients
	if err := installCRDs(cluster, clusterAPI); err != nil {
		return err
	}
	if err := serveWebhooks(ctx, cluster); err != nil {
		return err
	}
	config.WarningHandler = rest.NoWarnings{}
	api, err := client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	return answer(ctx, api, os.Stdin, os.Stdout)
}

func answer(ctx context.Context, api client.Client, in io.Reader, out io.Writer) error {
	questions, answers := json.NewDecoder(in), json.NewEncoder(out)
	updates := &updater{api: api, stored: map[string]*unstructured.Unstructured{}}
	for questions.More() && ctx.Err() == nil {
		var text json.RawMessage
		if err := questions.Decode(&text); err != nil {
			return err
		}
		var question update
		var reply any
		if json.Unmarshal(text, &question) == nil && question.Old != nil {
			result, err := updates.try(ctx, question)
			if err != nil {
				return err
			}
			reply = result
		} else {
			reply = refusalOf(create(ctx, api, text)).Refusal
		}
		if err := answers.Encode(reply); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func create(ctx context.Context, api client.Client, text []byte) error {
	var object unstructured.Unstructured
	if err := object.UnmarshalJSON(text); err != nil {
		return err
	}
	if isNamespaced, _ := api.IsObjectNamespaced(&object); isNamespaced && object.GetNamespace() == "" {
		object.SetNamespace("default")
	}
	// An update may have stored an object of this name. The server looks for that last, once all checks have passed.
	return client.IgnoreAlreadyExists(api.Create(ctx, &object, client.DryRunAll, strict))
}
