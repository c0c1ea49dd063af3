REGISTRY ?= 127.0.0.1:5000
TAG ?= dev

create-infrastructure-components:
	mkdir -p out
	cd config/default && kustomize edit set image 127.0.0.1:36727/capk-manager-amd64=$(REGISTRY)/capk-manager:$(TAG)
	kustomize build config/default > out/infrastructure-components.yaml
	cp metadata.yaml templates/*.yaml out/
