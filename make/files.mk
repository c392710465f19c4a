.PHONY: bench-files

bench: bench-files

bench-files:
	scripts/tools.sh rg
	go test ./tools -run '^$$' -bench 'SearchBesideRipgrep|LargeWorkspace' -benchtime 10x
