name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+', 'v[0-9]+.[0-9]+.[0-9]+-*']

permissions:
  contents: write

defaults:
  run:
    shell: bash

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v7
        with:
          go-version: stable
          cache: false
      - name: Build the archives
        run: make release VERSION="$GITHUB_REF_NAME" REPOSITORY="$GITHUB_REPOSITORY"
      - name: Try the Linux archive
        run: |
          tar -xzf dist/jlci-linux-amd64.tar.gz -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/jlci" --version | grep -F "jlci $GITHUB_REF_NAME ("
          "$RUNNER_TEMP/jlci" list examples/Roman
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease="$PRERELEASE"
      # Last, so that nobody who follows the major tag meets a release without its archives.
      - name: Move the major tag to the newest stable release
        run: |
          major=${GITHUB_REF_NAME%%.*}
          newest=$(git tag --list "$major.*" --sort=version:refname | sed '/-/d' | tail -n 1)
          if [ "$newest" = "$GITHUB_REF_NAME" ]; then
            git push --force origin "HEAD:refs/tags/$major"
          fi
