#!/usr/bin/env bash
# Starts JupyterLab in the container on a GPU node, and writes how to reach it to jupyter-JOB.out:
#
#   sbatch --account=ACCOUNT --partition=PARTITION jupyter.sbatch gpuarray.sif [PORT]
#
# It listens on the node's loopback address only. Set LOGIN_HOST if the host that you submit from
# has another name outside the cluster.
#SBATCH --job-name=jupyter
#SBATCH --output=jupyter-%j.out
#SBATCH --gpus-per-node=1
#SBATCH --time=02:00:00
set -euo pipefail

if [[ ! -e ${1:-} ]]; then
  echo "jupyter.sbatch: give an image that exists, then a port if you like; got: $*" >&2
  exit 2
fi
runtime=$(command -v apptainer || command -v singularity) || {
  echo "jupyter.sbatch: neither apptainer nor singularity is on the PATH; load its module first" >&2
  exit 2
}
port=${2:-$((20000 + SLURM_JOB_ID % 10000))}

# Other users share the node. The token stays out of the process list, and the log is ours alone.
JUPYTER_TOKEN=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
export JUPYTER_TOKEN
chmod 600 /dev/stdout

cat <<END
On your own machine, run

  ssh -N -L 8888:127.0.0.1:$port -J $USER@${LOGIN_HOST:-$SLURM_SUBMIT_HOST} $USER@$SLURMD_NODENAME

and open

  http://127.0.0.1:8888/lab?token=$JUPYTER_TOKEN

END
exec "$runtime" exec --nv "$1" jupyter lab --no-browser --ip=127.0.0.1 --port="$port" \
  --ServerApp.port_retries=0
