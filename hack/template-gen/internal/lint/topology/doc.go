// Package topology runs a ClusterClass without a management cluster, following Cluster API v1.14.
//
// It takes the same steps as Cluster API:
//
//  1. NewClass checks the class as its webhook does (check_class.go, check_variables.go,
//     check_patches.go, check_variable_uses.go, selector.go).
//  2. A clusterRun checks a Cluster's topology against the class (check_cluster.go), and lists
//     each use of a template together with the variables that it sees (run.go, builtin.go).
//  3. For each use, the patches that select it become a list of steps (steps.go, gotemplate.go).
//  4. The steps are applied to a copy of the template (stored.go, apply.go).
//  5. The result goes to package server, and each problem is traced to a step (check_patched.go).
//
// The input may still hold ${VARIABLES} and << actions >> (placeholder.go). The package then
// reports only what fails for every value that they could take, or for their defaults.
package topology
