# Other people's actions, as far as ours use them. The inputs are from action.yml at the commit given, which is the
# tag's: a default branch may have inputs that were never released. Where the tag could not be read, the comment names
# the version that was. A step that passes any other input fails a test.
# Under act, `run` stands in for the action: it gets each input as $in_<name>, and $WORLD is a folder that all jobs
# share. Every call is recorded, with the inputs that are not empty.

actions/checkout@v7: # 3d3c42e; act copies the repository itself
  inputs: [repository, ref, token, ssh-key, ssh-known-hosts, ssh-strict, ssh-user, persist-credentials, path, clean,
    filter, sparse-checkout, sparse-checkout-cone-mode, fetch-depth, fetch-tags, show-progress, lfs, submodules,
    set-safe-directory, github-server-url, allow-unsafe-pr-checkout]

actions/upload-artifact@v7: # bbbca2d
  inputs: [name, path, if-no-files-found, retention-days, compression-level, overwrite, include-hidden-files, archive]
  required: [path]
  outputs: [artifact-id]
  run: |
    artifact=$WORLD/artifacts/$in_name
    if [[ $in_name == *[\":\<\>\|*?\\/]* ]]; then echo "bad artifact name $in_name"; exit 1; fi
    if [ "$in_overwrite" = true ]; then rm -rf "$artifact"; elif [ -e "$artifact" ]; then echo "$in_name exists"; exit 1; fi
    while IFS= read -r path; do
      [ -e "$path" ] || continue
      mkdir -p "$artifact"
      if [ -d "$path" ]; then cp -R "$path/." "$artifact"; else cp "$path" "$artifact"; fi
      echo artifact-id=17 >>"$GITHUB_OUTPUT"
    done <<<"$in_path"

actions/download-artifact@v8: # 3e5f45b
  inputs: [name, artifact-ids, path, pattern, merge-multiple, github-token, repository, run-id, skip-decompress,
    digest-mismatch]
  run: |
    if [ -n "$in_name" ]; then mkdir -p "$in_path"; cp -R "$WORLD/artifacts/$in_name/." "$in_path"; exit; fi
    [ "$in_merge_multiple" = true ]
    for artifact in "$WORLD"/artifacts/$in_pattern; do
      if [ -d "$artifact" ]; then mkdir -p "$in_path"; cp -R "$artifact/." "$in_path"; fi
    done

actions/cache/restore@v6: # v5 at 27d5ce7; always has the binary
  inputs: [path, key, restore-keys, enableCrossOsArchive, fail-on-cache-miss, lookup-only]
  required: [path, key]
  run: install -D "$JLCI_TEST_BINARY" "$in_path"

actions/cache/save@v6: # v5 at 27d5ce7
  inputs: [path, key, upload-chunk-size, enableCrossOsArchive]
  required: [path, key]

actions/setup-go@v7: # b7ad1da
  inputs: [go-version, go-version-file, check-latest, token, cache, cache-dependency-path, architecture,
    go-download-base-url]

julia-actions/install-juliaup@v3: # 05d98a2; installs a launcher, on which rc is Julia 1.10
  inputs: [channel, token, juliaup-version]
  required: [channel]
  run: |
    mkdir -p "$RUNNER_TEMP/juliaup"
    cat >"$RUNNER_TEMP/juliaup/julia" <<END
    #!/bin/sh
    case \${JULIAUP_CHANNEL:-$in_channel} in
      1.10 | 1.10.4~x64 | rc~x64) "$JULIA_1_10" "\$@" ;;
      1.12.5~x64 | release) "$JULIA_1_12" "\$@" ;;
      *) echo "no such channel" >&2; exit 1 ;;
    esac
    END
    chmod +x "$RUNNER_TEMP/juliaup/julia"
    echo "$RUNNER_TEMP/juliaup" >>"$GITHUB_PATH"

julia-actions/cache@v3: # a45e8fa; restores nothing, and reports a hit on the run's own key
  inputs: [cache-name, include-matrix, gcp-bucket, depot, cache-artifacts, cache-packages, cache-registries,
    cache-compiled, cache-scratchspaces, cache-logs, delete-old-caches, token, save-always]
  outputs: [cache-hit, cache-paths, cache-key]
  run: printf 'cache-hit=true\ncache-paths=the-depot\ncache-key=%s;os=Linux;run_id=1;run_attempt=1\n' "$in_cache_name" >>"$GITHUB_OUTPUT"

julia-actions/julia-buildpkg@v1: # e3eb439
  inputs: [project, precompile, localregistry, git_cli, ignore-no-cache]

julia-actions/julia-lint@v2: # not read; it is given no input. It fails on a [jlci] table, as JuliaWorkspaces 969dc1d does
  run: |
    if grep -s jlci JuliaTestItems.toml; then exit 1; fi
    cat >lint-results.sarif <<END
    {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [{"level": "warning", "message": {"text": "a lint finding"},
      "locations": [{"physicalLocation": {"artifactLocation": {"uri": "src/Pair2.jl"}, "region": {"startLine": 1}}}]}]}]}
    END

julia-vscode/julia-format@v1: # 1aa939b
  inputs: [path, mode, require-config]

JuliaRegistries/TagBot@v1: # 14d7645
  inputs: [token, registry, github, github_api, branches, dispatch, dispatch_delay, lookback, ssh, ssh_password, gpg,
    gpg_password, registry_token, registry_ssh, draft, user, email, branch, subdir, tag_prefix, changelog,
    changelog_ignore, changelog_format]
  required: [token]

codecov/codecov-action@v7: # v5 at 671740a, the inputs that we use; keeps the file, then refuses it
  inputs: [files, disable_search, fail_ci_if_error, flags, token]
  run: |
    cp "$in_files" "$WORLD/codecov.info"
    exit 1

coverallsapp/github-action@v2: # 87358ce; keeps the file, then refuses it
  inputs: [github-token, path-to-lcov, file, files, format, flag-name, build-number, parallel, parallel-finished,
    carryforward, coveralls-endpoint, allow-empty, base-path, git-branch, git-commit, compare-ref, compare-sha, debug,
    measure, fail-on-error, coverage-reporter-version, coverage-reporter-platform]
  run: |
    cp "$in_file" "$WORLD/coveralls.info"
    exit 1

mamba-org/setup-micromamba@v2: # add3a49
  inputs: [condarc-file, condarc, environment-file, environment-name, create-args, log-level, micromamba-version,
    micromamba-url, download-micromamba, init-shell, generate-run-shell, cache-downloads, cache-downloads-key,
    cache-environment, cache-environment-key, post-cleanup, micromamba-root-path, micromamba-binary-path]
