REPOSITORY ?= ghcr.io/ionos-cloud/cluster-api-provider-proxmox
RELEASE_VERSION ?= v0.0.1
SOURCE ?= config/default

release-manifests:
	@mkdir -p out
	cp metadata.yaml out/metadata.yaml
	cd $(SOURCE) && kustomize edit set image $(REPOSITORY):$(RELEASE_VERSION)
	kustomize build $(SOURCE) > out/infrastructure-components.yaml

release-templates:
	@mkdir -p out
	cp templates/cluster-template*.yaml out/
