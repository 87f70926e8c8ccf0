"""Has RETURNN load one config and build the graph of one epoch: what people do to check a config without the linter."""

import sys
from unittest import mock

import tensorflow as tf
from returnn.config import Config, network_json_from_config, set_global_config
from returnn.pretrain import pretrain_from_config
from returnn.tf.network import TFNetwork
from returnn.util.basic import BackendEngine, BehaviorVersion

tf.compat.v1.disable_v2_behavior()
# Older configs use the names of TensorFlow 1.
for module, old in ((tf, tf.compat.v1), (tf.summary, tf.compat.v1.summary)):
    vars(module).update({name: getattr(old, name) for name in dir(old) if not hasattr(module, name)})
BackendEngine.select_engine(engine=BackendEngine.TensorFlowNetDict)
config = Config()
set_global_config(config)
# Configs ask their cluster for paths while they load.
with (
    mock.patch("subprocess.check_output", return_value=b"file"),
    mock.patch("subprocess.Popen", side_effect=OSError),
    mock.patch.multiple("os", system=mock.DEFAULT, makedirs=mock.DEFAULT, mkdir=mock.DEFAULT),
    mock.patch("os.path.exists", return_value=True),
):
    config.load_file(sys.argv[1])
BehaviorVersion.set(config.int("behavior_version", None))
if get_network := config.typed_value("get_network"):
    net_dict = get_network(epoch=1)
elif pretrain := pretrain_from_config(config):
    net_dict = pretrain.get_final_network_json()
else:
    net_dict = network_json_from_config(config)
TFNetwork(config=config, train_flag=True).construct_from_dict(net_dict)
