from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "upgrade.pbs_upgrade"
