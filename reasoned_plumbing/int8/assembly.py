"""What the x86 products need in order to write their tiles through LLVM. Addresses are integers, and count bytes."""

from llvmlite import binding, ir

INT, ADDRESS = ir.IntType(32), ir.IntType(64)


class Assembler:
    def __init__(self, code: ir.IRBuilder) -> None:
        binding.initialize_native_asmparser()
        self._code = code

    def load(self, address: ir.Value, offset: int, kind: ir.Type) -> ir.Value:
        return self._code.load(self._pointer(address, offset, kind), align=1)

    def store(self, value: ir.Value, address: ir.Value, offset: int) -> None:
        self._code.store(value, self._pointer(address, offset, value.type), align=1)

    def advance(self, address: ir.Value, index: ir.Value, stride: int) -> ir.Value:
        return self._code.add(address, self._code.mul(index, ADDRESS(stride)))

    def instructions(self, text: str, constraints: str, result: ir.Type, *operands: ir.Value) -> ir.Value:
        """As plain LLVM operations, a tile's sums would be regrouped and no longer fit the registers."""
        signature = ir.FunctionType(result, [operand.type for operand in operands])
        return self._code.asm(signature, text, constraints, operands, side_effect=True)

    def _pointer(self, address: ir.Value, offset: int, kind: ir.Type) -> ir.Value:
        return self._code.inttoptr(self._code.add(address, ADDRESS(offset)), kind.as_pointer())
