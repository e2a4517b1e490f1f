from ..plugin_utils.action import PbsAction


class ActionModule(PbsAction):
    task = "info.cray_info"
