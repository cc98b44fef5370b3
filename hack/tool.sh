# shellcheck shell=sh
# Sourced by a script that sets name and version, and defines compile, which
# builds the program into $prefix/bin. Runs the program with the script's
# arguments, installing it on first use. conda-forge's build takes seconds to get.

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/kubectl-operator-test/${name:?}-${version:?}

if [ ! -x "$prefix/bin/$name" ]; then
	echo "Installing $name $version (first run only)" >&2
	if ! { command -v micromamba >/dev/null &&
		micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$name=$version" </dev/null >&2; }; then
		compile
	fi
fi
exec "$prefix/bin/$name" "$@"
