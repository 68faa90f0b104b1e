# A Dask cluster: one started on this machine, or the one at `scheduler`.
name: dask
scheduler: null  # such as tcp://10.0.0.5:8786
workers: null    # of a local cluster; by default --jobs, or else the allowed cores
wait: 120        # seconds without any worker before the run gives up
