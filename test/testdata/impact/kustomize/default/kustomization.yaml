resources: [cluster.yaml, workers.yaml, addon.yaml]
