<?xml version="1.0" encoding="utf-8"?>
<ComputeSanitizerOutput>
  <!-- Kernels of cuSOLVER that read scratch or output memory before it is written, to no effect. -->
  <record>
    <kind>Initcheck</kind>
    <where>
      <func>.*(gebal_|lacpy_kernel|sytrd4_gpu).*</func>
    </where>
  </record>
</ComputeSanitizerOutput>
