# Cluster API's core, addons, IPAM and kubeadm kinds, from v1beta1 to v1beta2. The rules
# give the same specs as the conversion webhooks of Cluster API v1.14.2, but they also
# write the type of a rollout strategy, which v1beta2's CRDs require.
version: 1

kinds:
  addons.cluster.x-k8s.io/ClusterResourceSet:
    from: v1beta1
    to: v1beta2
    fields:
    - {omitEmpty: spec, except: clusterSelector.**}

  addons.cluster.x-k8s.io/ClusterResourceSetBinding:
    from: v1beta1
    to: v1beta2
    fields:
    - omitEmpty: spec

  bootstrap.cluster.x-k8s.io/KubeadmConfig:
    from: v1beta1
    to: v1beta2
    fields:
    - {in: spec, use: kubeadm}
    - {omitEmpty: spec, except: &meaningfulInKubeadm [
        "**.nodeRegistration.taints", "**.joinConfiguration.controlPlane", "**.extraArgs.*.value", "**.kubeletExtraArgs.*.value",
        "**.diskSetup.*", "**.extraEnvs.*.**", "**.authProvider.config.*", "**.labels.*", "**.annotations.*"]}

  bootstrap.cluster.x-k8s.io/KubeadmConfigTemplate:
    from: v1beta1
    to: v1beta2
    fields:
    - {in: spec.template.spec, use: kubeadm}
    - {omitEmpty: spec, except: *meaningfulInKubeadm}

  controlplane.cluster.x-k8s.io/KubeadmControlPlane:
    from: v1beta1
    to: v1beta2
    fields:
    - {reference: spec.machineTemplate.infrastructureRef, keep: apiGroup, to: spec.machineTemplate.spec.infrastructureRef}
    - {move: spec.machineTemplate.readinessGates, to: spec.machineTemplate.spec.readinessGates}
    - {drop: spec.kubeadmConfigSpec.clusterConfiguration.kubernetesVersion, sameAs: spec.version, help: "kubeadm now gets the version of the control plane; check that it is the one you want"}
    - {in: spec, use: controlPlane}
    - {omitEmpty: spec, except: *meaningfulInKubeadm}

  controlplane.cluster.x-k8s.io/KubeadmControlPlaneTemplate:
    from: v1beta1
    to: v1beta2
    fields:
    - {default: spec.template.spec.rolloutStrategy.type, value: RollingUpdate}
    - {in: spec.template.spec, use: controlPlane}
    - {omitEmpty: spec, except: *meaningfulInKubeadm}

  cluster.x-k8s.io/Cluster:
    from: v1beta1
    to: v1beta2
    fields:
    - {reference: [spec.controlPlaneRef, spec.infrastructureRef], keep: apiGroup}
    - omitZero: [spec.paused, spec.controlPlaneEndpoint.port, spec.clusterNetwork.apiServerPort]
    - in: spec.topology
      fields:
      - {move: class, to: classRef.name}
      - {move: classNamespace, to: classRef.namespace}
      - {drop: rolloutAfter, help: "set rollout.after on the control plane and on each machine deployment of the topology"}
      - drop:
        - variables.*.definitionFrom
        - controlPlane.variables.overrides.*.definitionFrom
        - workers.machineDeployments.*.variables.overrides.*.definitionFrom
        - workers.machinePools.*.variables.overrides.*.definitionFrom
        help: "give the variable one definition in the ClusterClass"
      - {in: [controlPlane, workers.machineDeployments.*], use: healthCheck}
      - {move: controlPlane.healthCheck.enable, to: controlPlane.healthCheck.enabled}
      - {move: workers.machineDeployments.*.healthCheck.enable, to: workers.machineDeployments.*.healthCheck.enabled}
      - {in: [controlPlane, workers.machineDeployments.*, workers.machinePools.*], use: timeouts}
      - {in: workers.machineDeployments.*, use: workerStrategy}
    - {omitEmpty: spec, except: ["**.variables.*.value.**", "**.overrides.*.value.**", "**.labels.*", "**.annotations.*"]}

  cluster.x-k8s.io/ClusterClass:
    from: v1beta1
    to: v1beta2
    fields:
    - in: spec
      fields:
      - {move: infrastructureNamingStrategy, to: infrastructure.naming}
      - {move: variables.*.metadata, to: variables.*.deprecatedV1Beta1Metadata}
      - {move: patches.*.external.generateExtension, to: patches.*.external.generatePatchesExtension}
      - {move: patches.*.external.validateExtension, to: patches.*.external.validateTopologyExtension}
      - in: [workers.machineDeployments.*, workers.machinePools.*]
        fields:
        - {move: template.infrastructure, to: infrastructure}
        - {move: template.bootstrap, to: bootstrap}
        - {move: template.metadata, to: metadata}
      - in:
        - infrastructure
        - controlPlane
        - controlPlane.machineInfrastructure
        - workers.machineDeployments.*.bootstrap
        - workers.machineDeployments.*.infrastructure
        - workers.machinePools.*.bootstrap
        - workers.machinePools.*.infrastructure
        fields:
        - {reference: ref, keep: apiVersion, to: templateRef}
      - in: [controlPlane, workers.machineDeployments.*, workers.machinePools.*]
        use: timeouts
        fields:
        - {move: namingStrategy, to: naming}
      - {in: [controlPlane, workers.machineDeployments.*], use: healthCheck}
      - {in: workers.machineDeployments.*, use: workerStrategy}
      - omitZero:
        - patches.*.definitions.*.selector.matchResources.controlPlane
        - patches.*.definitions.*.selector.matchResources.infrastructureCluster
        - variables.*.schema.**.uniqueItems
        - variables.*.schema.**.exclusiveMaximum
        - variables.*.schema.**.exclusiveMinimum
        - variables.*.schema.**.x-kubernetes-preserve-unknown-fields
        - variables.*.schema.**.x-kubernetes-int-or-string
    - omitEmpty: spec
      except:
      - "**.labels.*"
      - "**.annotations.*"
      - patches.*.external
      - patches.*.external.settings.*
      - patches.*.definitions.*.jsonPatches.*.value.**
      - patches.*.definitions.*.jsonPatches.*.valueFrom
      - patches.*.definitions.*.selector.matchResources.machineDeploymentClass
      - patches.*.definitions.*.selector.matchResources.machinePoolClass
      - variables.*.schema.**.default.**
      - variables.*.schema.**.example.**
      - variables.*.schema.**.enum.*.**
      - variables.*.schema.**.properties.*
      - variables.*.schema.**.additionalProperties
      - variables.*.schema.**.items
      - variables.*.schema.**.not

  cluster.x-k8s.io/Machine:
    from: v1beta1
    to: v1beta2
    fields:
    - {in: spec, use: machine}
    - {omitEmpty: spec, except: &meaningfulInMachine [
        "**.bootstrap", "**.bootstrap.dataSecretName", "**.labels.*", "**.annotations.*", "selector.**"]}

  cluster.x-k8s.io/MachineDeployment:
    from: v1beta1
    to: v1beta2
    fields:
    - in: spec
      use: strategy
      fields:
      - {move: rollout.strategy.remediation, to: remediation}
      - use: strategyType
      - {move: rolloutAfter, to: rollout.after}
      - {move: machineNamingStrategy, to: machineNaming}
      - {move: minReadySeconds, to: template.spec.minReadySeconds}
      - {drop: progressDeadlineSeconds, implied: 600, help: "nothing replaces it, so check that nothing depends on it"}
      - {drop: revisionHistoryLimit, implied: 1, help: "nothing replaces it: Cluster API now deletes old MachineSets once they are empty"}
      - omitZero: paused
    - {in: spec.template.spec, use: machine}
    - {omitEmpty: spec, except: *meaningfulInMachine}

  cluster.x-k8s.io/MachineDrainRule: {from: v1beta1, to: v1beta2}

  cluster.x-k8s.io/MachineHealthCheck:
    from: v1beta1
    to: v1beta2
    fields:
    - {in: spec, use: checks}
    - {omitEmpty: spec, except: selector.**}

  cluster.x-k8s.io/MachinePool:
    from: v1beta1
    to: v1beta2
    fields:
    - {move: spec.minReadySeconds, to: spec.template.spec.minReadySeconds}
    - {in: spec.template.spec, use: machine}
    - {omitEmpty: spec, except: *meaningfulInMachine}

  cluster.x-k8s.io/MachineSet:
    from: v1beta1
    to: v1beta2
    fields:
    - omitZero: spec.minReadySeconds
    - {move: spec.minReadySeconds, to: spec.template.spec.minReadySeconds}
    - {move: spec.deletePolicy, to: spec.deletion.order}
    - {move: spec.machineNamingStrategy, to: spec.machineNaming}
    - {in: spec.template.spec, use: machine}
    - {omitEmpty: spec, except: *meaningfulInMachine}

  ipam.cluster.x-k8s.io/IPAddress:
    from: v1beta1
    to: v1beta2
    fields:
    - omitEmpty: spec

  ipam.cluster.x-k8s.io/IPAddressClaim:
    from: v1beta1
    to: v1beta2
    fields:
    - omitEmpty: spec

shared:
  timeouts:
  - {seconds: nodeDrainTimeout, to: deletion.nodeDrainTimeoutSeconds}
  - {seconds: nodeVolumeDetachTimeout, to: deletion.nodeVolumeDetachTimeoutSeconds}
  - {seconds: nodeDeletionTimeout, to: deletion.nodeDeletionTimeoutSeconds}

  machine:
  - {reference: [infrastructureRef, bootstrap.configRef], keep: apiGroup}
  - use: timeouts

  strategy:
  - {move: strategy, to: rollout.strategy}
  - {move: rollout.strategy.rollingUpdate.deletePolicy, to: deletion.order}

  workerStrategy:
  - use: strategy
  - {move: rollout.strategy.remediation.maxInFlight, to: healthCheck.remediation.maxInFlight}
  - use: strategyType

  strategyType:
  - omitEmpty: rollout.strategy
  - {default: rollout.strategy.type, value: RollingUpdate}

  healthCheck:
  - {move: machineHealthCheck, to: healthCheck}
  - {in: healthCheck, use: checks}

  checks:
  - {seconds: nodeStartupTimeout, to: checks.nodeStartupTimeoutSeconds}
  - {seconds: unhealthyConditions.*.timeout, to: unhealthyConditions.*.timeoutSeconds}
  - {move: unhealthyConditions, to: checks.unhealthyNodeConditions}
  - {seconds: unhealthyMachineConditions.*.timeout, to: unhealthyMachineConditions.*.timeoutSeconds}
  - {move: unhealthyMachineConditions, to: checks.unhealthyMachineConditions}
  - {move: maxUnhealthy, to: remediation.triggerIf.unhealthyLessThanOrEqualTo}
  - {move: unhealthyRange, to: remediation.triggerIf.unhealthyInRange}
  - {reference: remediationTemplate, keep: apiVersion, to: remediation.templateRef}

  controlPlane:
  - {in: kubeadmConfigSpec, use: kubeadm}
  - in: machineTemplate
    use: timeouts
    fields:
    - {move: deletion, to: spec.deletion}
    - {move: taints, to: spec.taints}
  - {move: rolloutStrategy, to: rollout.strategy}
  - use: strategyType
  - {move: rolloutBefore, to: rollout.before}
  - {move: rolloutAfter, to: rollout.after}
  - {move: machineNamingStrategy, to: machineNaming}
  - {move: remediationStrategy, to: remediation}
  - {seconds: remediation.retryPeriod, to: remediation.retryPeriodSeconds}
  - {seconds: remediation.minHealthyPeriod, to: remediation.minHealthyPeriodSeconds}
  - omitZero: [remediation.retryPeriodSeconds, rollout.before.certificatesExpiryDays]

  kubeadm:
  - list:
    - clusterConfiguration.apiServer.extraArgs
    - clusterConfiguration.controllerManager.extraArgs
    - clusterConfiguration.scheduler.extraArgs
    - clusterConfiguration.etcd.local.extraArgs
    - initConfiguration.nodeRegistration.kubeletExtraArgs
    - joinConfiguration.nodeRegistration.kubeletExtraArgs
    sorted: true # a control plane replaces its machines if the order differs from that of the stored object
  - {seconds: initConfiguration.bootstrapTokens.*.ttl, to: initConfiguration.bootstrapTokens.*.ttlSeconds}
  - {seconds: joinConfiguration.discovery.timeout, to: joinConfiguration.timeouts.tlsBootstrapSeconds}
  - seconds: clusterConfiguration.apiServer.timeoutForControlPlane
    to: initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds
  - copy: initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds
    to: joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds
  - in: [clusterConfiguration, initConfiguration, joinConfiguration]
    fields:
    - {drop: [apiVersion, kind], quiet: true}
  - drop: clusterConfiguration.clusterName
    of: Cluster
    sameAs: metadata.name
    help: kubeadm now gets the name of the Cluster; check that it is the one you want
  - {drop: clusterConfiguration.kubernetesVersion, help: "kubeadm now gets the version of the Machine or the control plane; check that it is the one you want"}
  - drop: clusterConfiguration.networking.dnsDomain
    of: Cluster
    sameAs: spec.clusterNetwork.serviceDomain
    implied: cluster.local # by kubeadm
    help: kubeadm now gets it from the Cluster; set spec.clusterNetwork.serviceDomain there
  - drop: clusterConfiguration.networking.podSubnet
    of: Cluster
    sameAs: spec.clusterNetwork.pods.cidrBlocks
    help: kubeadm now gets it from the Cluster; set spec.clusterNetwork.pods.cidrBlocks there
  - drop: clusterConfiguration.networking.serviceSubnet
    of: Cluster
    sameAs: spec.clusterNetwork.services.cidrBlocks
    implied: 10.96.0.0/12 # by kubeadm
    help: kubeadm now gets it from the Cluster; set spec.clusterNetwork.services.cidrBlocks there
  - {drop: clusterConfiguration.networking, help: "the Cluster's spec.clusterNetwork must now say it: dnsDomain as serviceDomain, podSubnet in pods.cidrBlocks, and serviceSubnet in services.cidrBlocks"}
  - {drop: useExperimentalRetryJoin, quiet: true, help: "nothing replaces it: kubeadm retries by itself"}
  - omitZero:
    - files.*.append
    - clusterConfiguration.*.extraVolumes.*.readOnly
    - clusterConfiguration.certificateValidityPeriodDays
    - clusterConfiguration.caCertificateValidityPeriodDays
    - initConfiguration.localAPIEndpoint.bindPort
    - joinConfiguration.controlPlane.localAPIEndpoint.bindPort
    - joinConfiguration.discovery.bootstrapToken.unsafeSkipCAVerification
    - joinConfiguration.discovery.file.kubeConfig.cluster.insecureSkipTLSVerify
    - joinConfiguration.discovery.file.kubeConfig.user.exec.provideClusterInfo
    - ignition.containerLinuxConfig.strict
