# shellcheck shell=bash
# Sourced by the scripts beside it that need programs which Maven does not have.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/tidemark

# Installs a conda-forge package into the cache, once. Fails if that cannot be done.
install() {
  local folder=$cache/${1/=/-}
  [[ -f $folder/.installed ]] && return
  command -v micromamba >/dev/null &&
    micromamba create -q -y -p "$folder" -c conda-forge "${@:2}" "$1" >&2 &&
    touch "$folder/.installed"
}

# Outside CI, what cannot be installed is skipped.
missing() {
  if [[ -n ${CI:-} ]]; then
    echo "error: $1" >&2
    exit 1
  fi
  echo "skipped: $1" >&2
}

provide_mysql() {
  if [[ -n ${MYSQL_HOME:-} ]]; then
    return
  elif install mysql-server=8.4; then
    export MYSQL_HOME=$cache/mysql-server-8.4
  else
    missing "all that needs MySQL. Set MYSQL_HOME to the folder above a MySQL 8.4's bin/mysqld, or install micromamba."
  fi
}
