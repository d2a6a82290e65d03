//! The config, hosts and ssh_config reader of sessmux.
