from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "info.cray_info"
