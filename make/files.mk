.PHONY: bench-files

bench: bench-files

bench-files:
	scripts/tools.sh rg
	go test ./tools -run '^$$' -bench SearchBesideRipgrep -benchtime 10x
	go test ./tools -run '^$$' -bench LargeWorkspace -benchtime 2s
