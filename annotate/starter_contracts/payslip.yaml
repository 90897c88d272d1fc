title: Payslips
description: |
  Copy the figures from the payslip. Take the **totals**, not a single line of pay or deductions.
x-locale: es-PE
x-checks:
  - name: net_adds_up
    assert: abs(bruto - descuentos - neto) < 0.01
    message: Gross less deductions is not the net.
  - name: ruc_check_digit
    assert: valid_id("pe.ruc", ruc)
    message: The RUC's last digit does not match the others.
type: object
properties:
  ruc:
    type: string
    title: Employer's RUC
    description: The eleven digits of the tax number.
    pattern: ^\d{11}$
  trabajador:
    type: string
    title: Worker
    description: The full name, as printed.
  periodo:
    type: string
    title: Period
    description: The month that is paid for, as YYYY-MM.
    pattern: ^\d{4}-\d{2}$
    x-compare: date
  bruto:
    type: number
    title: Gross
    description: All pay added up, not the basic salary.
    minimum: 0
    multipleOf: 0.01
  descuentos:
    type: number
    title: Deductions
    description: Everything withheld, added up.
    minimum: 0
    multipleOf: 0.01
  neto:
    type: number
    title: Net
    description: What is paid out.
    multipleOf: 0.01
required: [ruc, trabajador, periodo, bruto, descuentos, neto]
additionalProperties: false
