from ..plugin_utils.action import PbsAction


class ActionModule(PbsAction):
    task = "upgrade.pbs_upgrade"
