# Sourced by the scripts beside it. `prepare [EXTRA]` makes .venv and installs the checkout into
# it, on first use and again when the requirements change.

venv="$root/.venv"

prepare() {
    local extra="${1:-}"
    local stamp="$venv/.installed-${extra:-core}"
    local wanted
    wanted="$root $(cat "$root/pyproject.toml" "$root/setup.py" | cksum)"
    [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return

    local python="${PYTHON:-python3}"
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "latalign needs Python 3.11 or newer; name one with PYTHON=..." >&2
        exit 1
    fi
    echo "installing latalign into $venv; this happens once" >&2
    [ -x "$venv/bin/pip" ] || "$python" -m venv "$venv" >&2
    "$venv/bin/python" -m pip install --quiet --editable "$root${extra:+[$extra]}" >&2
    echo "$wanted" >"$stamp"
}
