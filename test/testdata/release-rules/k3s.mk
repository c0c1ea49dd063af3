RELEASE_TAG ?= $(shell git describe --tags --abbrev=0)
REGISTRY ?= ghcr.io/k3s-io/cluster-api-k3s
BOOTSTRAP_IMG ?= $(REGISTRY)/bootstrap-controller:$(RELEASE_TAG)
CONTROLPLANE_IMG ?= $(REGISTRY)/controlplane-controller:$(RELEASE_TAG)

deploy-bootstrap:
	cd bootstrap/config/manager && kustomize edit set image controller=localhost:5000/bootstrap:dev
	kustomize build bootstrap/config/default | kubectl apply -f -

release-bootstrap:
	mkdir -p out
	cd bootstrap/config/manager && kustomize edit set image controller=${BOOTSTRAP_IMG}
	kustomize build bootstrap/config/default > out/bootstrap-components.yaml

release-controlplane:
	mkdir -p out
	cd controlplane/config/manager && kustomize edit set image controller=${CONTROLPLANE_IMG}
	kustomize build controlplane/config/default > out/control-plane-components.yaml

release: release-bootstrap release-controlplane
	cp metadata.yaml out/
