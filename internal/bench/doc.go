// Package bench times whole workloads through the public API, on all cores:
//
//	go test ./internal/bench -bench Workload
package bench
