from ..plugin_utils.action import PbsAction


class ActionModule(PbsAction):
    task = "config.pbs_hook"
