# A Ray cluster on AWS: `ray up cluster.yaml`, from the checkout's root. docs/cluster.md is its manual.
# First set the region, the image, the two instance profiles and SEETELL_RUNS.
cluster_name: seetell
max_workers: 24
upscaling_speed: 2.0
idle_timeout_minutes: 5
auth_mode: token

# With no `security_group` here, Ray makes one that admits SSH, and the nodes to each other.
provider:
  type: aws
  region: us-east-1 # your buckets' region
  cache_stopped_nodes: false # a stopped node's disk would be billed, and hold old code

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: { CPU: 2 } # of four: the rest run the driver and Ray itself
    node_config:
      InstanceType: m7i.xlarge
      # Ubuntu with NVIDIA's driver. EC2 looks the name up in the cluster's region.
      ImageId: &image resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      IamInstanceProfile: { Name: seetell-head }
      MetadataOptions: &metadata { HttpTokens: required }
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: { VolumeSize: 120, VolumeType: gp3, Encrypted: true }
  cpu:
    min_workers: 0
    max_workers: 20
    resources: { CPU: 16 }
    node_config:
      InstanceType: c7a.4xlarge
      InstanceMarketOptions: { MarketType: spot }
      ImageId: *image
      IamInstanceProfile: { Name: seetell-worker }
      MetadataOptions: *metadata
      BlockDeviceMappings: *disk
  gpu: # started only for work that asks for a GPU, as training does
    min_workers: 0
    max_workers: 4
    resources: { CPU: 8, GPU: 1 }
    node_config:
      InstanceType: g6.2xlarge
      ImageId: *image
      IamInstanceProfile: { Name: seetell-worker }
      MetadataOptions: *metadata
      BlockDeviceMappings: *disk

file_mounts:
  ~/seetell: .
rsync_exclude: [".git", ".venv*"]
rsync_filter: [".gitignore"]

# Ray runs each command in a login shell, which reads ~/.bashrc, and jobs inherit that from `ray start`.
setup_commands:
  - |
    cat > ~/.seetell <<'END'
    export SEETELL_RUNS=s3://YOUR-BUCKET/runs
    export PATH="$HOME/venv/bin:$PATH"
    export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled:
    END
    grep -q .seetell ~/.bashrc || echo '. ~/.seetell' >> ~/.bashrc
  - sudo apt-get -o DPkg::Lock::Timeout=600 update
  - sudo apt-get -o DPkg::Lock::Timeout=600 install -y python3-venv
  # The typefaces of generated documents. Ubuntu may lack one of Debian's, which must not stop a launch.
  - sudo apt-get install -y $(apt-cache pkgnames | grep -Fxf ~/seetell/datasets/debian-packages.txt)
  # The head and its workers must have one version of Ray, whenever they start.
  - python3 -m venv ~/venv && cd ~/seetell && ~/venv/bin/pip install -e '.[train]' 'ray==2.61.*' boto3
head_setup_commands: []
worker_setup_commands: []

# Ray starts in the checkout, so `python jobs/extract.py` needs no --working-dir. The launcher exports
# OMP_NUM_THREADS=1, which every job would inherit. Without it, Ray gives each worker a thread for each of its CPUs.
head_start_ray_commands:
  - ray stop
  - >-
    cd ~/seetell && ulimit -n 65536 && unset OMP_NUM_THREADS && ray start --head --port=6379 --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - cd ~/seetell && ulimit -n 65536 && unset OMP_NUM_THREADS && ray start --address=$RAY_HEAD_IP:6379
