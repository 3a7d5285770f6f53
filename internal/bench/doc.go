// Package bench times whole workloads through the public API, on all cores:
//
//	go test ./internal/bench -bench Workload
//
// peers/run times other tools on the same work.
package bench
