package recipes

// ScriptDockerfile writes a Dockerfile whose stage runs a script in the base, with no network,
// and whose result is one file that holds what the script printed.
func ScriptDockerfile(base Base, stage, script string, env []string, resultFile string) (string, error) {
	out := &lines{}
	out.add("FROM scratch AS script\nCOPY <<'%s' /script\n%s%[1]s", heredocEnd("SCRIPT", script), script)
	out.add("FROM %s AS %s", base.from(), stage)
	out.env(env)
	out.add("COPY --chmod=666 --from=script /script /.gpuroot-%s", resultFile) // a file that any user may write over
	out.add(`RUN --network=none --mount=type=tmpfs,target=/tmp --mount=from=script,source=/script,target=/.gpuroot-script `+
		`["/bin/sh", "-c", "/bin/sh /.gpuroot-script >/.gpuroot-%s 2>&1; :"]`, resultFile)
	out.add("FROM scratch\nCOPY --from=%s /.gpuroot-%s /%[2]s", stage, resultFile)
	return out.String(), out.err
}
