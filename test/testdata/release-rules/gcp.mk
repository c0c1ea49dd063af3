REGISTRY ?= gcr.io/$(shell gcloud config get-value project 2>/dev/null)
PROD_REGISTRY := registry.k8s.io/cluster-api-gcp
NAME ?= cluster-api-gcp-controller
PULL_POLICY ?= Always
RELEASE_TAG := $(shell git describe --tags --abbrev=0)
RELEASE_DIR := out

$(RELEASE_DIR):
	mkdir -p $@

.PHONY: release use-image use-policy components docker-build
docker-build:
	IMG=$(REGISTRY)/$(NAME) IMG_TAG=dev $(MAKE) use-image use-policy

release: | $(RELEASE_DIR)
	@if [ -z "$(RELEASE_TAG)" ]; then echo "there is no tag"; exit 1; fi
	$(MAKE) use-image IMG=$(PROD_REGISTRY)/$(NAME) IMG_TAG=$(RELEASE_TAG)
	$(MAKE) use-policy PULL_POLICY=IfNotPresent
	$(MAKE) components
	cp metadata.yaml templates/cluster-template* $(RELEASE_DIR)/

use-image:
	sed -i'' -e 's@image: .*@image: '"${IMG}:$(IMG_TAG)"'@' ./config/default/manager_image_patch.yaml

use-policy:
	sed -i'' -e 's@imagePullPolicy: .*@imagePullPolicy: '"$(PULL_POLICY)"'@' ./config/default/manager_pull_policy.yaml

components:
	kustomize build config/default > $(RELEASE_DIR)/infrastructure-components.yaml
