# Release packages. `make dist PLATFORMS=linux/amd64` builds only one.

.PHONY: dist test-install

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

dist:
	rm -rf dist
	for platform in $(PLATFORMS); do \
		$(MAKE) vsix GOOS=$${platform%/*} GOARCH=$${platform#*/} && scripts/archive.sh $${platform%/*} $${platform#*/} || exit; \
	done
	cd dist && if command -v sha256sum >/dev/null; then sha256sum pillion-*; else shasum -a 256 pillion-*; fi >SHA256SUMS

# It installs the last commit, not the working tree, and the packages in dist/, which it builds if there are none.
test-install:
	scripts/tools.sh node npm-peers nvim-0.12
	test -f dist/SHA256SUMS || $(MAKE) dist PLATFORMS=$$(go env GOHOSTOS)/$$(go env GOHOSTARCH)
	go test ./internal/soak -count 1 -timeout 30m -v -run '^TestInstall' -soak.dist $(CURDIR)/dist
