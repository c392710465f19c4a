.PHONY: bench-peers bench-growth

bench: bench-peers bench-growth

# The peers would reach for the network, so all run where there is only loopback. docs/performance.md says how to install them.
bench-peers: build
	scripts/tools.sh node npm-peers bwrap
	bwrap --dev-bind / / --unshare-net --unshare-pid --proc /proc --die-with-parent \
		go test ./internal/bench -run '^$$' -bench BesidePeers -benchtime 5x -timeout 30m

bench-growth:
	go test ./internal/bench -run '^$$' -bench Growth -benchtime 5x
