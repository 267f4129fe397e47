from foundation.app_config import SignoffApp


class BridgeOperationsApp(SignoffApp):
    name = "bridge.operations"
    label = "bridge_operations"
    registers = ("checks",)
