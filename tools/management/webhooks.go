package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	builtin "k8s.io/client-go/kubernetes/scheme"
	addonsv1beta1 "sigs.k8s.io/cluster-api/api/addons/v1beta1"
	addonsv1beta2 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrapv1beta2 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	controlplanev1beta2 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	corev1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	corev1beta2 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	bootstrap "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/admission"
	controlplane "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/admission"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	core "sigs.k8s.io/cluster-api/core/webhooks/admission"
	coreconversion "sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/cluster-api/util/index"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/yaml"
)

func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		builtin.AddToScheme,
		addonsv1beta1.AddToScheme, addonsv1beta2.AddToScheme,
		bootstrapv1beta1.AddToScheme, bootstrapv1beta2.AddToScheme,
		controlplanev1beta1.AddToScheme, controlplanev1beta2.AddToScheme,
		corev1beta1.AddToScheme, corev1beta2.AddToScheme,
	)
	return scheme, builder.AddToScheme(scheme)
}

// managers are the directories of Cluster API's three programs.
var managers = []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"}

// installCRDs installs Cluster API's CRDs with their conversion webhook, which envtest would leave out.
func installCRDs(cluster *envtest.Environment, module string) error {
	var files envtest.CRDInstallOptions
	for _, manager := range managers {
		files.Paths = append(files.Paths, filepath.Join(module, manager, "config/crd/bases"))
	}
	if err := envtest.ReadCRDFiles(&files); err != nil {
		return err
	}
	hooks := cluster.WebhookInstallOptions
	url := "https://" + net.JoinHostPort(hooks.LocalServingHost, strconv.Itoa(hooks.LocalServingPort)) + "/convert"
	converter := &extensionsv1.WebhookConversion{
		ConversionReviewVersions: []string{"v1"},
		ClientConfig:             &extensionsv1.WebhookClientConfig{URL: &url, CABundle: hooks.LocalServingCAData},
	}
	byWebhook := extensionsv1.CustomResourceConversion{Strategy: extensionsv1.WebhookConverter, Webhook: converter}
	for _, crd := range files.CRDs {
		crd.Spec.Conversion = byWebhook.DeepCopy()
	}
	_, err := envtest.InstallCRDs(cluster.Config, envtest.CRDInstallOptions{CRDs: files.CRDs, MaxTime: 3 * time.Minute})
	return err
}

func addWebhookConfigurations(hooks *envtest.WebhookInstallOptions, module string) error {
	for _, manager := range managers {
		text, err := os.ReadFile(filepath.Join(module, manager, "config/webhook/manifests.yaml"))
		if err != nil {
			return err
		}
		name := strings.ReplaceAll(manager, "/", "-") // all three files use the same names
		for document := range strings.SplitSeq(string(text), "---\n") {
			switch {
			case strings.Contains(document, "kind: MutatingWebhookConfiguration"):
				hook := &admissionv1.MutatingWebhookConfiguration{}
				err = yaml.Unmarshal([]byte(document), hook)
				hook.Name = name
				hooks.MutatingWebhooks = append(hooks.MutatingWebhooks, hook)
			case strings.Contains(document, "kind: ValidatingWebhookConfiguration"):
				hook := &admissionv1.ValidatingWebhookConfiguration{}
				err = yaml.Unmarshal([]byte(document), hook)
				hook.Name = name
				hooks.ValidatingWebhooks = append(hooks.ValidatingWebhooks, hook)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// serveWebhooks returns once the webhooks answer. Like lint, it takes every feature as switched on.
func serveWebhooks(ctx context.Context, cluster *envtest.Environment) error {
	const gates = "ClusterTopology=true,KubeadmBootstrapFormatIgnition=true," +
		"MachineTaintPropagation=true,RuntimeSDK=true"
	if err := feature.MutableGates.Set(gates); err != nil {
		return err
	}
	options := cluster.WebhookInstallOptions
	server := webhook.NewServer(webhook.Options{
		Host:    options.LocalServingHost,
		Port:    options.LocalServingPort,
		CertDir: options.LocalServingCertDir,
	})
	manager, err := ctrl.NewManager(cluster.Config, ctrl.Options{
		Scheme:        cluster.Scheme,
		WebhookServer: server,
		Metrics:       metrics.Options{BindAddress: "0"},
	})
	if err != nil {
		return err
	}
	// A class's webhook looks for its Clusters on an update.
	if err := index.ByClusterClassRef(ctx, manager); err != nil {
		return err
	}
	// A real cluster reads this from a label on the provider's CRD.
	apiVersion := func(_ context.Context, kind schema.GroupKind) (string, error) { return kind.Group + "/v1beta1", nil }
	coreconversion.SetAPIVersionGetter(apiVersion)
	controlplaneconversion.SetAPIVersionGetter(apiVersion)
	for _, hook := range []interface{ SetupWebhookWithManager(ctrl.Manager) error }{
		&core.Cluster{Client: manager.GetClient()}, &core.ClusterClass{Client: manager.GetClient()},
		&core.Machine{}, &core.MachineSet{}, &core.MachineDeployment{}, &core.MachinePool{},
		&core.MachineHealthCheck{}, &core.MachineDrainRule{}, &core.ClusterResourceSet{},
		&bootstrap.KubeadmConfig{}, &bootstrap.KubeadmConfigTemplate{},
		&controlplane.KubeadmControlPlane{}, &controlplane.KubeadmControlPlaneTemplate{},
	} {
		err = errors.Join(err, hook.SetupWebhookWithManager(manager))
	}
	if err != nil {
		return err
	}
	go func() {
		if err := manager.Start(ctx); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}()
	isServing := func(context.Context) (bool, error) { return server.StartedChecker()(nil) == nil, nil }
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, isServing)
}
