from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "config.pbs_node"
