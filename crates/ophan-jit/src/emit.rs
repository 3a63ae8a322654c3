//! Small steps that all our Cranelift functions are made of.

use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, Signature, Type, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder};
use ophan_ir::Ty;
use ophan_runtime::Runtime;
use smallvec::SmallVec;

use crate::Addresses;
use crate::glue::Stub;

pub(crate) type Values = SmallVec<[Value; 4]>;

/// Aligned, and sure not to fault.
pub(crate) const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub(crate) fn clif_type(ty: Ty) -> Type {
    match ty {
        Ty::I32 => I32,
        Ty::F32 => F32,
        Ty::F64 => F64,
        Ty::I64 | Ty::Object | Ty::Address => I64,
    }
}

pub(crate) fn signature(
    convention: CallConv,
    params: impl IntoIterator<Item = Ty>,
    results: impl IntoIterator<Item = Ty>,
) -> Signature {
    let param = |ty| AbiParam::new(clif_type(ty));
    let (params, returns) = (params.into_iter().map(param).collect(), results.into_iter().map(param).collect());
    Signature { params, returns, call_conv: convention }
}

/// That of an [`Entry`](ophan_runtime::Entry).
pub(crate) fn entry_signature(c_convention: CallConv) -> Signature {
    signature(c_convention, [Ty::Address; 2], [Ty::I32])
}

pub(crate) struct Emitter<'a> {
    pub builder: FunctionBuilder<'a>,
    pub addresses: &'a Addresses,
    pub params: Values,
    c_convention: CallConv,
}

impl<'a> Emitter<'a> {
    pub fn new(mut builder: FunctionBuilder<'a>, addresses: &'a Addresses, c_convention: CallConv) -> Self {
        let first = builder.create_block();
        builder.append_block_params_for_function_params(first);
        builder.switch_to_block(first);
        let params = builder.block_params(first).into();
        Self { builder, addresses, params, c_convention }
    }

    pub fn ins<'short>(&'short mut self) -> FuncInstBuilder<'short, 'a> {
        self.builder.ins()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    pub fn constant(&mut self, bits: u64, ty: Ty) -> Value {
        match ty {
            Ty::F32 => self.ins().f32const(f32::from_bits(bits as u32)),
            Ty::F64 => self.ins().f64const(f64::from_bits(bits)),
            _ => self.ins().iconst(clif_type(ty), bits as i64),
        }
    }

    pub fn address<T>(&mut self, pointer: *const T) -> Value {
        self.ins().iconst(I64, pointer as i64)
    }

    pub fn runtime(&mut self) -> Value {
        self.constant(self.addresses.runtime, Ty::Address)
    }

    pub fn stub(&mut self, stub: Stub) -> Value {
        let table = self.constant(self.addresses.stubs, Ty::Address);
        self.load_slot(Ty::Address, table, stub as u32)
    }

    pub fn load(&mut self, ty: Type, base: Value, offset: u32) -> Value {
        self.ins().load(ty, TRUSTED, base, offset as i32)
    }

    pub fn store(&mut self, value: Value, base: Value, offset: u32) {
        self.ins().store(TRUSTED, value, base, offset as i32);
    }

    pub fn load_slot(&mut self, ty: Ty, slots: Value, index: u32) -> Value {
        self.load(clif_type(ty), slots, 8 * index)
    }

    /// Fills the whole slot, as the convention asks.
    pub fn store_slot(&mut self, mut value: Value, slots: Value, index: u32) {
        if self.type_of(value) == F32 {
            value = self.ins().bitcast(I32, MemFlagsData::new(), value);
        }
        if self.type_of(value) == I32 {
            value = self.ins().uextend(I64, value);
        }
        self.store(value, slots, 8 * index);
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        let args: SmallVec<[_; 4]> = args.iter().copied().map(BlockArg::Value).collect();
        self.ins().jump(target, &args);
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.ins().brif(condition, then, &[], otherwise, &[]);
    }

    /// Goes to `target` if the condition holds, and otherwise carries on in a new block.
    pub fn leave_if(&mut self, condition: Value, target: Block) {
        let next = self.continuation();
        self.branch(condition, target, next);
        self.builder.switch_to_block(next);
    }

    pub fn leave_unless(&mut self, condition: Value, target: Block) {
        let next = self.continuation();
        self.branch(condition, next, target);
        self.builder.switch_to_block(next);
    }

    /// A block that is as cold as the current one.
    pub fn continuation(&mut self) -> Block {
        let is_cold = self.builder.current_block().is_some_and(|block| self.builder.func.layout.is_cold(block));
        if is_cold { self.cold_block() } else { self.builder.create_block() }
    }

    pub fn call(&mut self, convention: CallConv, callee: Value, args: &[Value], results: &[Ty]) -> Values {
        let mut signature = signature(convention, [], results.iter().copied());
        signature.params = args.iter().map(|&arg| AbiParam::new(self.type_of(arg))).collect();
        let signature = self.builder.import_signature(signature);
        let call = self.ins().call_indirect(signature, callee, args);
        self.builder.inst_results(call).into()
    }

    /// Calls an `extern "C"` function that runs no script and takes no fuel.
    pub fn call_rust(&mut self, function: *const (), args: &[Value], results: &[Ty]) -> Values {
        let callee = self.address(function);
        self.call_c(callee, args, results)
    }

    pub fn call_c(&mut self, callee: Value, args: &[Value], results: &[Ty]) -> Values {
        self.call(self.c_convention, callee, args, results)
    }

    /// Hands the fuel to the runtime for the length of a call.
    pub fn lending_fuel<R>(&mut self, call: impl FnOnce(&mut Self) -> R) -> R {
        self.save_fuel();
        let result = call(self);
        self.restore_fuel();
        result
    }

    fn save_fuel(&mut self) {
        let (fuel, runtime) = (self.ins().get_pinned_reg(I64), self.runtime());
        self.store(fuel, runtime, Runtime::FUEL_OFFSET);
    }

    fn restore_fuel(&mut self) {
        let runtime = self.runtime();
        let fuel = self.load(I64, runtime, Runtime::FUEL_OFFSET);
        self.ins().set_pinned_reg(fuel);
    }

    /// For a function that Rust calls: gives Rust's value of the pinned register, and the depth that is left.
    pub fn enter_from_rust(&mut self) -> (Value, Value) {
        let saved = self.ins().get_pinned_reg(I64);
        self.restore_fuel();
        let runtime = self.runtime();
        (saved, self.load(I64, runtime, Runtime::DEPTH_LEFT_OFFSET))
    }

    pub fn return_values(&mut self, values: &[Value]) {
        self.ins().return_(values);
    }

    pub fn return_to_rust(&mut self, saved: Value, status: Value) {
        self.save_fuel();
        self.ins().set_pinned_reg(saved);
        self.ins().return_(&[status]);
    }
}
