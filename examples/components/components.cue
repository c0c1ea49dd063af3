_cloudName:    *"PublicCloud" | string @tag(CLOUD_NAME)
_machinePool:  *false | bool           @tag(MACHINE_POOL,type=bool)
_concurrency:  *10 | int & >0          @tag(CONCURRENCY,type=int)
_identityType: string                  @tag(IDENTITY_TYPE)
_clientSecret: string                  @tag(CLIENT_SECRET)

// Each item of a list at the top becomes one YAML document.
[
	{
		apiVersion: "apps/v1"
		kind:       "Deployment"
		metadata: {name: "controller-manager", namespace: "provider-system"}
		spec: selector: matchLabels: "control-plane": "controller-manager"
		spec: template: metadata: labels: spec.selector.matchLabels
		spec: template: spec: containers: [{
			name:  "manager"
			image: "registry.example.test/controller:v1.0.0"
			args: ["--feature-gates=MachinePool=\(_machinePool)", "--concurrency=\(_concurrency)"]
			env: [{name: "CLOUD_NAME", value: _cloudName}, {name: "IDENTITY_TYPE", value: _identityType}]
		}]
	},
	if _identityType != "ManagedIdentity" {
		apiVersion: "v1"
		kind:       "Secret"
		metadata: {name: "credentials", namespace: "provider-system"}
		stringData: "client-secret": _clientSecret
	},
]
