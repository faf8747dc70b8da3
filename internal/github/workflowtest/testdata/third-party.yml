# Other people's actions, as far as ours use them. An input or output is listed only after it has been
# found in the real action.yml. Under act, `run` stands in for the action: it gets each input as
# $in_<name>, and $WORLD is a folder that all jobs share. Every call is recorded.

actions/checkout@v7: # act copies the repository itself
  inputs: [persist-credentials]

actions/upload-artifact@v7:
  inputs: [name, path, if-no-files-found, retention-days, overwrite, include-hidden-files]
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

actions/download-artifact@v8:
  inputs: [name, pattern, path, merge-multiple]
  run: |
    if [ -n "$in_name" ]; then mkdir -p "$in_path"; cp -R "$WORLD/artifacts/$in_name/." "$in_path"; exit; fi
    [ "$in_merge_multiple" = true ]
    for artifact in "$WORLD"/artifacts/$in_pattern; do
      if [ -d "$artifact" ]; then mkdir -p "$in_path"; cp -R "$artifact/." "$in_path"; fi
    done

actions/cache/restore@v6: # always has the binary
  inputs: [path, key]
  run: install -D "$JLCI_TEST_BINARY" "$in_path"

actions/cache/save@v6:
  inputs: [path, key]

actions/setup-go@v7:
  inputs: [go-version, go-version-file, cache]

julia-actions/install-juliaup@v3: # installs a launcher, on which rc is Julia 1.10
  inputs: [channel]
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

julia-actions/cache@v3:
  inputs: [cache-name, include-matrix, cache-registries]

julia-actions/julia-buildpkg@v1:
  inputs: [project]

julia-actions/julia-docdeploy@v1:
  inputs: [project]

julia-actions/julia-lint@v2:
  run: |
    cat >lint-results.sarif <<END
    {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [{"level": "warning", "message": {"text": "a lint finding"},
      "locations": [{"physicalLocation": {"artifactLocation": {"uri": "src/Pair2.jl"}, "region": {"startLine": 1}}}]}]}]}
    END

julia-vscode/julia-format@v1:
  inputs: [require-config]

JuliaRegistries/TagBot@v1:
  inputs: [token, branches, subdir]

codecov/codecov-action@v7: # keeps the file, then refuses it
  inputs: [files, disable_search, fail_ci_if_error, flags, token]
  run: |
    cp "$in_files" "$WORLD/codecov.info"
    exit 1

mamba-org/setup-micromamba@v2: {}
