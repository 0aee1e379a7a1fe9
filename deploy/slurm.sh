#!/bin/bash
# One ingest on a Dask cluster that lasts as long as the job. The arguments are those of `emile ingest`:
#   sbatch deploy/slurm.sh pictures/ --library museum
# To run in a container, first export RUN="apptainer exec emile.sif".
#SBATCH --job-name=emile
#SBATCH --ntasks=16
#SBATCH --cpus-per-task=2
#SBATCH --mem-per-cpu=2G
#SBATCH --time=12:00:00
set -euo pipefail
read -ra run <<<"${RUN:-}"

job=$(mktemp -d "$PWD/.emile-job.XXXXXX")  # every node must see it
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$job"' EXIT

# Dask runs the code of whoever connects, so only the holders of this job's key may.
openssl req -x509 -newkey rsa:3072 -nodes -days 30 -subj /CN=emile -keyout "$job/key" -out "$job/cert" 2>/dev/null
export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True DASK_DISTRIBUTED__COMM__TLS__CA_FILE="$job/cert"
for role in SCHEDULER WORKER CLIENT; do
    export "DASK_DISTRIBUTED__COMM__TLS__${role}__CERT=$job/cert" "DASK_DISTRIBUTED__COMM__TLS__${role}__KEY=$job/key"
done
quiet=(--no-dashboard --dashboard-address 127.0.0.1:0)

"${run[@]}" dask scheduler --protocol tls --host "$SLURMD_NODENAME" --port 0 --scheduler-file "$job/scheduler" "${quiet[@]}" &
scheduler=$!
until address=$(grep -os 'tls://[^"]*' "$job/scheduler"); do
    kill -0 "$scheduler"
    sleep 1
done

OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK MKL_NUM_THREADS=$SLURM_CPUS_PER_TASK \
    srun --kill-on-bad-exit=0 --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    "${run[@]}" dask worker "$address" --nthreads 1 --memory-limit 0 --death-timeout 60 "${quiet[@]}" &

"${run[@]}" emile ingest --scheduler "$address" "$@"
