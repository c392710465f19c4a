.PHONY: bench-mcp

bench: bench-mcp

bench-mcp:
	scripts/tools.sh node npm-peers
	go test ./mcpbridge -run '^$$' -bench . -benchmem
